#include "game/roster.h"

#include "base/json.h"
#include "base/numbers.h"
#include "base/queue.h"

#define NO_HOST (TH_SEAT_BOT | TH_SEAT_AWAY | TH_SEAT_RESIGNED | TH_SEAT_DISOWNED)

bool th_seat_is_unclaimed(const th_seat *seat)
{
    return !seat->player &&
           (seat->flags & (TH_SEAT_TAKEN | TH_SEAT_BOT | TH_SEAT_DISOWNED)) == TH_SEAT_TAKEN;
}

bool th_seat_is_bot_played(const th_seat *seat)
{
    bool has_left_a_team = (seat->flags & (TH_SEAT_RESIGNED | TH_SEAT_DEAD)) == TH_SEAT_RESIGNED;

    return has_left_a_team ||
           seat->flags & (TH_SEAT_BOT | TH_SEAT_AUTOPILOT | TH_SEAT_CONTROLLED | TH_SEAT_COVERED);
}

bool th_seat_is_playing(const th_seat *seat)
{
    return (seat->flags & (TH_SEAT_TAKEN | TH_SEAT_DEAD | TH_SEAT_AWAY)) == TH_SEAT_TAKEN &&
           !th_seat_is_bot_played(seat);
}

bool th_seat_is_awaited(const th_seat *seat)
{
    return th_seat_is_playing(seat) && seat->flags & TH_SEAT_WANTED;
}

bool th_seat_is_pending(const th_seat *seat)
{
    return th_seat_is_awaited(seat) && !(seat->flags & TH_SEAT_FINISHED);
}

bool th_seat_is_to_move(const th_seat *seat)
{
    return (seat->flags & (TH_SEAT_WANTED | TH_SEAT_FINISHED | TH_SEAT_DEAD)) == TH_SEAT_WANTED;
}

static void tally(th_roster *roster, const th_seat *seat, int sign)
{
    bool joined = (seat->flags & (TH_SEAT_TAKEN | TH_SEAT_BOT)) == TH_SEAT_TAKEN;

    roster->joined += sign * joined;
    roster->living += sign * (joined && !(seat->flags & TH_SEAT_DEAD));
    roster->playing += sign * th_seat_is_playing(seat);
    roster->online += sign * (joined && seat->flags & TH_SEAT_ONLINE);
    roster->awaited += sign * th_seat_is_awaited(seat);
    roster->finished += sign * (th_seat_is_awaited(seat) && !th_seat_is_pending(seat));
    roster->pending[seat->number / 8] ^= th_seat_is_pending(seat) << seat->number % 8;
}

/* The flags as far as the protocol shows them. */
static unsigned shown(const th_seat *seat, bool hides_turn)
{
    unsigned hidden =
        th_seat_is_awaited(seat) && !hides_turn ? 0 : TH_SEAT_WANTED | TH_SEAT_FINISHED;

    return seat->flags &
           ~(hidden | TH_SEAT_SPENT | TH_SEAT_ACTED | TH_SEAT_ASKED | TH_SEAT_OVERDUE |
             TH_SEAT_MOVED | TH_SEAT_HAD_GO | TH_SEAT_TOOK_ACTION | TH_SEAT_REPLACED |
             TH_SEAT_DESERTED | TH_SEAT_RETURNS | TH_SEAT_CAME | TH_SEAT_LATE);
}

void th_roster_touch(th_roster *roster, th_seat *seat)
{
    if (!seat->changed)
        g_array_append_val(roster->changed, seat->number);
    seat->changed = true;
}

static void change_flags(th_roster *roster, th_seat *seat, unsigned flags)
{
    /* No count or client knows what a turn asks of a seat on autopilot, as a search's all are. */
    if (seat->flags & TH_SEAT_AUTOPILOT &&
        !((flags ^ seat->flags) & ~(TH_SEAT_WANTED | TH_SEAT_OF_A_TURN))) {
        seat->flags = flags;
        return;
    }

    unsigned before = shown(seat, roster->is_secret);
    bool was_pending = th_seat_is_pending(seat);

    tally(roster, seat, -1);
    seat->flags = flags;
    tally(roster, seat, 1);

    unsigned changes = shown(seat, roster->is_secret) ^ before;
    roster->standings += (bool)(changes & (TH_SEAT_TAKEN | NO_HOST));
    if (changes)
        th_roster_touch(roster, seat);
    if (roster->flipped && th_seat_is_pending(seat) != was_pending)
        g_array_append_val(roster->flipped, seat->number);
}

void th_roster_set(th_roster *roster, th_seat *seat, unsigned flags, bool on)
{
    change_flags(roster, seat, on ? seat->flags | flags : seat->flags & ~flags);
}

static void end_lapse(th_roster *roster, th_seat *seat)
{
    th_roster_set(roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED, false);
}

void th_roster_take_back(th_roster *roster, th_seat *seat)
{
    if (roster->is_secret)
        th_roster_set(roster, seat, TH_SEAT_RETURNS, true);
    else
        end_lapse(roster, seat);
}

void th_roster_admit_returns(th_roster *roster)
{
    for (int number = 1; roster->is_secret && number <= roster->player_seats; number++) {
        th_seat *seat = &roster->seats[number];
        if (seat->flags & TH_SEAT_RETURNS && seat->flags & TH_SEAT_LAPSED)
            end_lapse(roster, seat);
        th_roster_set(roster, seat, TH_SEAT_RETURNS, false);
    }
}

/* In the order of the seats, since the order in which they changed could tell who is awaited. */
void th_roster_set_secret(th_roster *roster, bool is_secret)
{
    if (!is_secret && !roster->is_secret)
        return;
    roster->is_secret = is_secret;
    for (int number = 1; number <= roster->count; number++) {
        if (roster->seats[number].flags & TH_SEAT_TAKEN)
            th_roster_touch(roster, &roster->seats[number]);
    }
    g_array_sort(roster->changed, th_compare_ints);
}

void th_roster_note_offline(th_roster *roster, th_seat *seat)
{
    if (!(seat->flags & (TH_SEAT_ONLINE | TH_SEAT_BOT)))
        th_enqueue(&roster->offline, &seat->offline_link, seat);
}

void th_roster_see(th_roster *roster, th_seat *seat, int64_t now_ms)
{
    th_dequeue(&roster->offline, &seat->offline_link);
    th_roster_set(roster, seat, TH_SEAT_AWAY | TH_SEAT_COVERED | TH_SEAT_REPLACED, false);
    seat->absent_ms = 0;
    seat->seen_ms = now_ms;
    th_roster_note_offline(roster, seat);
}

void th_roster_mark_away(th_roster *roster, th_seat *seat)
{
    th_dequeue(&roster->offline, &seat->offline_link);
    th_roster_set(roster, seat, TH_SEAT_AWAY, true);
}

void th_roster_init(th_roster *roster, int player_seats, int bots)
{
    *roster =
        (th_roster){.count = player_seats + bots, .player_seats = player_seats, .lowest_free = 1};
    roster->seats = g_new0(th_seat, roster->count + 1);
    roster->pending = g_malloc0(roster->count / 8 + 1);
    roster->by_player = g_hash_table_new(g_int64_hash, g_int64_equal);
    roster->changed = g_array_new(FALSE, FALSE, sizeof(int));
    for (int number = 1; number <= roster->count; number++) {
        th_seat *seat = &roster->seats[number];
        seat->number = number;
        if (number > player_seats) {
            seat->name = g_strdup_printf("Bot %d", number - player_seats);
            seat->flags = TH_SEAT_TAKEN | TH_SEAT_BOT;
        }
    }
}

void th_roster_copy(th_roster *copy, const th_roster *roster)
{
    th_roster_init(copy, roster->count, 0);
    for (int number = 1; number <= roster->count; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        th_seat *own = &copy->seats[number];
        own->team = roster->seats[number].team;
        if (!seat)
            continue;
        *own = (th_seat){number,
                         .team = seat->team,
                         .brought = json_incref(seat->brought),
                         .name = g_strdup(seat->name),
                         .lasted = seat->lasted,
                         .rank = seat->rank,
                         .has_score = seat->has_score,
                         .score = seat->score};
        th_roster_set(copy, own,
                      seat->flags | TH_SEAT_AUTOPILOT |
                          (seat->flags & TH_SEAT_FINISHED ? TH_SEAT_SPENT : 0),
                      true);
    }
}

void th_roster_rewind(th_roster *copy, const th_roster *from)
{
    copy->is_secret = from->is_secret;
    for (int number = 1; number <= from->count; number++) {
        const th_seat *seat = &from->seats[number];
        th_seat *own = &copy->seats[number];
        change_flags(copy, own, seat->flags);
        own->lasted = seat->lasted;
        own->rank = seat->rank;
        own->has_score = seat->has_score;
        own->score = seat->score;
    }
}

void th_roster_clear(th_roster *roster)
{
    for (int number = 1; number <= roster->count; number++) {
        g_free(roster->seats[number].name);
        g_free(roster->seats[number].stand_in_name);
        json_decref(roster->seats[number].brought);
        g_clear_pointer(&roster->seats[number].keys, g_ptr_array_unref);
    }
    g_free(roster->seats);
    g_free(roster->pending);
    g_hash_table_unref(roster->by_player);
    g_clear_pointer(&roster->by_stand_in, g_hash_table_unref);
    g_array_unref(roster->changed);
}

th_seat *th_roster_seat(const th_roster *roster, int number)
{
    bool exists = number >= 1 && number <= roster->count;

    return exists && roster->seats[number].flags & TH_SEAT_TAKEN ? &roster->seats[number] : NULL;
}

th_seat *th_roster_find(const th_roster *roster, int64_t player)
{
    th_seat *seat = g_hash_table_lookup(roster->by_player, &player);

    return seat || !roster->by_stand_in ? seat : g_hash_table_lookup(roster->by_stand_in, &player);
}

bool th_roster_has_others(const th_roster *roster, int64_t player)
{
    return roster->joined > (int)g_hash_table_contains(roster->by_player, &player);
}

const th_seat *th_roster_first(const th_roster *roster)
{
    const th_seat *first = NULL;

    for (int number = 1; number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        if (seat && !(seat->flags & NO_HOST) && (!first || seat->arrival < first->arrival))
            first = seat;
    }
    return first;
}

void th_roster_rename(th_roster *roster, th_seat *seat, const char *name)
{
    g_free(seat->name);
    seat->name = g_strdup(name);
    th_roster_touch(roster, seat);
}

void th_roster_name_stand_in(th_roster *roster, th_seat *seat, int64_t player, const char *name)
{
    if (!roster->by_stand_in)
        roster->by_stand_in = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_hash_table_remove(roster->by_stand_in, &seat->stand_in);
    g_free(seat->stand_in_name);
    seat->stand_in = player;
    seat->stand_in_name = player ? g_strdup(name) : NULL;
    if (player)
        g_hash_table_insert(roster->by_stand_in, &seat->stand_in, seat);
    roster->handovers++;
    th_roster_touch(roster, seat);
}

void th_roster_assign(th_roster *roster, th_seat *seat, int64_t player)
{
    g_hash_table_remove(roster->by_player, &seat->player);
    seat->player = player;
    roster->handovers++;
    roster->standings++;
    if (player)
        g_hash_table_insert(roster->by_player, &seat->player, seat);
}

th_seat *th_roster_take(th_roster *roster, int number, int64_t player, const char *name,
                        int64_t now_ms)
{
    while (th_roster_seat(roster, roster->lowest_free))
        roster->lowest_free++;
    g_assert(roster->lowest_free <= roster->player_seats);

    th_seat *seat = &roster->seats[number ? number : roster->lowest_free];
    seat->name = g_strdup(name);
    seat->arrival = ++roster->arrivals;
    seat->first_player = player;
    th_roster_assign(roster, seat, player);
    th_roster_set(roster, seat, TH_SEAT_TAKEN, true);
    th_roster_see(roster, seat, now_ms);
    return seat;
}

void th_roster_fill(th_roster *roster, int taken)
{
    int bots = roster->count - roster->player_seats;

    for (int number = 1; number <= roster->player_seats && roster->joined + bots < taken;
         number++) {
        if (th_roster_seat(roster, number))
            continue;
        roster->seats[number].name = g_strdup_printf("Bot %d", ++bots);
        th_roster_set(roster, &roster->seats[number], TH_SEAT_TAKEN | TH_SEAT_BOT, true);
    }
}

void th_roster_vacate(th_roster *roster, th_seat *seat)
{
    th_dequeue(&roster->offline, &seat->offline_link);
    th_roster_assign(roster, seat, 0);
    th_roster_set(roster, seat, ~0U, false);
    g_clear_pointer(&seat->name, g_free);
    g_clear_pointer(&seat->brought, json_decref);
    roster->lowest_free = MIN(roster->lowest_free, seat->number);
}

static th_seat lift(th_roster *roster, th_seat *seat)
{
    th_seat lifted = *seat;

    seat->name = NULL;
    seat->brought = NULL;
    th_roster_vacate(roster, seat);
    return lifted;
}

static void put_down(th_roster *roster, th_seat *seat, const th_seat *lifted, int64_t now_ms)
{
    seat->name = lifted->name;
    seat->brought = lifted->brought;
    seat->arrival = lifted->arrival;
    seat->first_player = lifted->first_player;
    th_roster_assign(roster, seat, lifted->player);
    th_roster_set(roster, seat, lifted->flags, true);
    if ((lifted->flags & (TH_SEAT_TAKEN | TH_SEAT_AWAY)) == TH_SEAT_TAKEN)
        th_roster_see(roster, seat, now_ms);
}

void th_roster_swap(th_roster *roster, th_seat *a, th_seat *b, int64_t now_ms)
{
    if (a == b)
        return;

    th_seat first = lift(roster, a);
    th_seat second = lift(roster, b);
    put_down(roster, a, &second, now_ms);
    put_down(roster, b, &first, now_ms);
}

void th_seat_write(const th_seat *seat, bool hides_turn, GString *out)
{
    static const struct {
        const char *key;
        unsigned flag;
    } marks[] = {{",\"awaited\":", TH_SEAT_WANTED}, {",\"finished\":", TH_SEAT_FINISHED},
                 {",\"online\":", TH_SEAT_ONLINE},  {",\"away\":", TH_SEAT_AWAY},
                 {",\"bot\":", TH_SEAT_BOT},        {",\"resigned\":", TH_SEAT_RESIGNED},
                 {",\"agrees\":", TH_SEAT_AGREES}};
    unsigned flags = shown(seat, hides_turn);

    g_string_append(out, "\"seat\":");
    th_json_append_integer(out, seat->number);
    th_json_append_text(g_string_append(out, ",\"name\":"), seat->name);
    g_string_append(out, th_seat_is_bot_played(seat) ? ",\"control\":\"ruleset\""
                                                     : ",\"control\":\"player\"");
    g_string_append(out, (flags & (TH_SEAT_TAKEN | TH_SEAT_DEAD)) == TH_SEAT_TAKEN
                             ? ",\"alive\":true"
                             : ",\"alive\":false");
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        g_string_append(g_string_append(out, marks[i].key),
                        flags & marks[i].flag ? "true" : "false");
    if (seat->team)
        th_json_append_integer(g_string_append(out, ",\"team\":"), seat->team);
    if (flags & TH_SEAT_TIMED_OUT)
        g_string_append(out, ",\"timed_out\":true");
    if (seat->stand_in)
        th_json_append_text(g_string_append(out, ",\"stand_in\":"), seat->stand_in_name);
}

void th_roster_forget_changes(th_roster *roster)
{
    for (guint i = 0; i < roster->changed->len; i++)
        roster->seats[g_array_index(roster->changed, int, i)].changed = false;
    g_array_set_size(roster->changed, 0);
}
