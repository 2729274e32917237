/* Inputs as a journal has them. A key that has been released never changes. */
#include "game/input.h"

#include "base/buffer.h"
#include "base/json.h"

typedef enum { NUMBER, FLAG, TEXT, JSON } field_type;

typedef struct {
    const char *key;
    size_t offset;
    field_type type;
    bool is_required;
    const char *within; /* the object that has the key and no other, if that is not the input */
} field;

#define FIELD(key, member)                                                                         \
    key, offsetof(th_input, member), \
    _Generic(((th_input *)0)->member, int64_t: NUMBER, bool: FLAG, const char *: TEXT, const json_t *: JSON)

typedef field codec[7];

static const codec tick_codec = {0};
static const codec begin_codec = {0};
static const codec join_codec = {
    {FIELD("player", join.player)},   {FIELD("on", join.needs_code)},
    {FIELD("text", join.name), true}, {FIELD("setup", join.setup)},
    {FIELD("profile", join.profile)}, {FIELD("chosen", join.is_chosen)}};
static const codec comment_codec = {{FIELD("text", comment.name), true}};
static const codec leave_codec = {{FIELD("player", leave.player)}};
static const codec bot_codec = {
    {FIELD("turn", bot.turn)}, {FIELD("on", bot.found_nothing)}, {FIELD("data", bot.action)}};
static const codec rematch_codec = {{FIELD("text", rematch.id), true}};
static const codec upgrade_codec = {{FIELD("player", upgrade.creator)},
                                    {FIELD("turn", upgrade.revision)},
                                    {FIELD("on", upgrade.is_named)}};
static const codec configure_codec = {{FIELD("data", configure.entry), true}};
static const codec restart_codec = {{FIELD("ms", restart.grace_ms)},
                                    {FIELD("ago", restart.ago_ms)},
                                    {FIELD("down", restart.down_ms)}};
static const codec rename_codec = {{FIELD("player", rename.player)},
                                   {FIELD("text", rename.name), true}};
static const codec presence_codec = {{FIELD("on", presence.on)}};
static const codec start_codec = {{FIELD("on", start.all_bots)}};
static const codec act_codec = {
    {FIELD("turn", act.turn)}, {FIELD("text", act.key)}, {FIELD("data", act.action), true}};
static const codec finish_codec = {{FIELD("turn", finish.turn)}, {FIELD("on", finish.on)}};
static const codec autopilot_codec = {{FIELD("on", autopilot.on)}};
static const codec agree_codec = {{FIELD("on", agree.on)}};
static const codec resign_codec = {{FIELD("on", resign.timed_out)}};
static const codec chat_codec = {{FIELD("on", chat.is_stand_in)},
                                 {FIELD("text", chat.text), true},
                                 {FIELD("data", chat.to)},
                                 {FIELD("channel", chat.channel)},
                                 {FIELD("blockers", chat.blockers)}};
static const codec stand_in_codec = {{FIELD("player", stand_in.player)},
                                     {FIELD("text", stand_in.name)}};
static const codec propose_codec = {{FIELD("text", propose.kind), true},
                                    {FIELD("ms", propose.by_ms)},
                                    {FIELD("on", propose.in_days)},
                                    {FIELD("back_to", propose.back_to)},
                                    {FIELD("reveals_nothing", propose.reveals_nothing)},
                                    {FIELD("target", propose.target)}};
static const codec vote_codec = {{FIELD("turn", vote.proposal)}, {FIELD("on", vote.yes)}};
static const codec end_turn_codec = {0};
static const codec pause_codec = {{FIELD("ms", pause.who)}, {FIELD("on", pause.on)}};
static const codec extend_codec = {
    {FIELD("ms", extend.ms)}, {FIELD("on", extend.in_days)}, {FIELD("key", extend.key)}};
static const codec open_codec = {{FIELD("on", open.all_bots)}};
static const codec hand_over_codec = {{FIELD("player", hand_over.player)},
                                      {FIELD("ms", hand_over.grace_ms)},
                                      {FIELD("on", hand_over.is_kick)},
                                      {FIELD("name", hand_over.name), .within = "data"}};
static const codec relieve_codec = {0};
static const codec note_codec = {{FIELD("data", note.members)}};
static const codec end_codec = {{FIELD("data", end.winners)}};

#define ROW(constant, name, source) {#name, source, name##_codec},
static const struct {
    const char *name;
    th_input_source source;
    const field *fields;
} kinds[] = {TH_INPUT_KINDS(ROW)};

th_input_source th_input_source_of(th_input_type type)
{
    return kinds[type].source;
}

static GString *write_key(GString *out, const char *key)
{
    return th_put(th_put(th_put(out, ",\""), key), "\":");
}

static void write_number(GString *out, const char *key, int64_t value)
{
    if (value != 0)
        th_json_append_integer(write_key(out, key), value);
}

static void write_field(GString *out, const field *f, const void *member)
{
    const void *pointer = f->type == TEXT || f->type == JSON ? *(const void *const *)member : NULL;

    if (f->type == NUMBER) {
        write_number(out, f->key, *(const int64_t *)member);
    } else if (f->type == FLAG && *(const bool *)member) {
        th_put(write_key(out, f->key), "true");
    } else if (pointer && f->within) {
        json_auto_t *object = json_pack("{ss}", f->key, pointer);
        th_json_append(write_key(out, f->within), object);
    } else if (pointer && f->type == TEXT) {
        th_json_append_text(write_key(out, f->key), pointer);
    } else if (pointer) {
        th_json_append(write_key(out, f->key), pointer);
    }
}

void th_input_write(const th_input *input, GString *out)
{
    th_put(th_put(th_put(out, "{\"type\":\""), kinds[input->type].name), "\"");
    write_number(out, "at", input->at.wall_ms);
    write_number(out, "skew", input->at.wall_ms - input->at.steady_ms);
    write_number(out, "seat", input->seat);
    write_number(out, "as", input->capacity);
    if (input->by)
        th_json_append_text(write_key(out, "text"), input->by);
    for (const field *f = kinds[input->type].fields; f->key; f++)
        write_field(out, f, (const char *)input + f->offset);
    th_put(out, "}");
}

static bool read_field(const json_t *object, const field *f, void *member)
{
    const json_t *value =
        json_object_get(f->within ? json_object_get(object, f->within) : object, f->key);

    if (f->type == NUMBER)
        *(int64_t *)member = json_integer_value(value);
    else if (f->type == FLAG)
        *(bool *)member = json_is_true(value);
    else if (f->type == TEXT)
        *(const char **)member = json_string_value(value);
    else
        *(const json_t **)member = value;
    return !f->is_required || (f->type == TEXT ? json_is_string(value) : json_is_object(value));
}

bool th_input_read(const json_t *object, th_input *input)
{
    const char *name = th_get_text(object, "type");
    int64_t wall_ms = th_get_integer(object, "at");
    th_input_type type = 0;

    while (type < G_N_ELEMENTS(kinds) && g_strcmp0(name, kinds[type].name) != 0)
        type++;
    if (type == G_N_ELEMENTS(kinds))
        return false;
    *input =
        (th_input){type,
                   {wall_ms, wall_ms - th_get_integer(object, "skew")},
                   (int)th_get_integer(object, "seat"),
                   kinds[type].source == TH_FROM_HOST ? th_get_text(object, "text") : NULL,
                   (th_capacity)CLAMP(th_get_integer(object, "as"), TH_AS_ANYBODY, TH_AS_ADMIN)};
    for (const field *f = kinds[type].fields; f->key; f++) {
        if (!read_field(object, f, (char *)input + f->offset))
            return false;
    }
    return true;
}
