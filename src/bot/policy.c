#include "bot/policy.h"

#include "base/hash.h"
#include "bot/explorer.h"

#define RECORDS 16384
#define ACTIONS 4096

/* Of a longer menu a playout looks at so many offers, drawn at random. */
#define MAX_LOOKS 16

/* Against chance, which counts from 0 to 1. */
#define GOOD_RESULTS 2.5f
#define OWN_WINS 6.0f
#define OTHERS_WINS 4.0f
#define GOOD_REPLY 1.5f
#define LEAN 0.5f

typedef struct {
    float played, total, wins;
    float urgency;  /* for a side: as far as its own record goes, less that of an unknown move */
    int64_t last;   /* when it was last played, counted over all playouts, from 1 */
    uint16_t reply; /* 1 more than its id; or 0 */
} record;

typedef struct {
    th_move_id id;
    uint16_t action;
    int seat;
    int64_t turn;
} played;

struct th_policy {
    const th_game *copy;
    int seat;
    uint64_t chance;
    GArray *line;  /* played, in this playout */
    int64_t first; /* the count of that one's first move */
    uint8_t uses[ACTIONS];
    record records[RECORDS];
};

th_policy *th_policy_new(void)
{
    th_policy *policy = g_new0(th_policy, 1);

    policy->line = g_array_new(FALSE, FALSE, sizeof(played));
    policy->first = 1;
    return policy;
}

void th_policy_free(th_policy *policy)
{
    g_array_unref(policy->line);
    g_free(policy);
}

void th_policy_begin(th_policy *policy, const th_game *copy, uint64_t seed)
{
    for (guint i = 0; i < policy->line->len; i++)
        policy->uses[g_array_index(policy->line, played, i).action] = 0;
    policy->first += policy->line->len;
    g_array_set_size(policy->line, 0);
    policy->copy = copy;
    policy->chance = th_hash_mix(~seed);
}

static th_move_id identify(const th_policy *policy, int side, uint64_t key)
{
    uint64_t hash = th_hash_mix(key + policy->uses[key % ACTIONS]);

    return (th_move_id){(uint16_t)((hash + (uint64_t)side) % RECORDS), hash % RECORDS};
}

th_move_id th_policy_identify(const th_policy *policy, int seat, uint64_t key)
{
    return identify(policy, th_side_of(policy->copy, seat), key);
}

float th_policy_urgency(const th_policy *policy, th_move_id id)
{
    const record *own = &policy->records[id.own];
    const record *any = &policy->records[id.any];
    float urgency = GOOD_RESULTS / 2 + own->urgency;

    if (any->wins > own->wins && any->played > own->played)
        urgency += OTHERS_WINS * (any->wins - own->wins) / (any->played - own->played + 1);
    return urgency;
}

void th_policy_note(th_policy *policy, int seat, uint64_t key)
{
    played move = {th_policy_identify(policy, seat, key), key % ACTIONS, seat,
                   th_game_turn(policy->copy)};

    g_array_append_val(policy->line, move);
    policy->uses[move.action]++;
}

/* A step of Knuth's MMIX generator, whose high bits are good. */
static float draw(th_policy *policy)
{
    policy->chance = policy->chance * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (float)(policy->chance >> 40) / (1 << 24);
}

static int pick(void *context, const th_menu *menu)
{
    th_policy *policy = context;
    const GArray *line = policy->line;
    int side = th_side_of(policy->copy, policy->seat);
    int reply = line->len
                    ? policy->records[g_array_index(line, played, line->len - 1).id.own].reply - 1
                    : -1;
    int best = 0;
    uint64_t best_key = 0;
    float most = 0;

    for (int look = 0; look < MIN(menu->count, MAX_LOOKS); look++) {
        int index = menu->count <= MAX_LOOKS ? look : (int)((double)draw(policy) * menu->count);
        th_menu_item item = menu->describe(menu->context, index);
        th_move_id id = identify(policy, side, item.key);
        float urgency = th_policy_urgency(policy, id) + (id.own == reply ? GOOD_REPLY : 0) +
                        LEAN * item.lean + draw(policy);
        if (look == 0 || urgency > most) {
            best = index;
            best_key = item.key;
            most = urgency;
        }
    }
    th_policy_note(policy, policy->seat, best_key);
    return best;
}

th_picker th_policy_picker(th_policy *policy, int seat)
{
    policy->seat = seat;
    return (th_picker){pick, policy};
}

void th_policy_learn(th_policy *policy, const double *rewards)
{
    int64_t last_turn = th_game_is_over(policy->copy) ? th_game_turn(policy->copy) : -1;
    record *before = NULL;

    for (guint i = 0; i < policy->line->len; i++) {
        const played *move = &g_array_index(policy->line, played, i);
        record *own = &policy->records[move->id.own];
        record *any = &policy->records[move->id.any];
        float reward = (float)rewards[move->seat];
        float has_won = move->turn == last_turn && reward >= 1;
        own->played++;
        own->total += reward;
        own->wins += has_won;
        own->urgency = GOOD_RESULTS * ((own->total + 1) / (own->played + 2) - 0.5f) +
                       OWN_WINS * own->wins / (own->played + 1);
        own->last = policy->first + i;
        any->played++;
        any->wins += has_won;
        if (before && reward > 0.5f)
            before->reply = move->id.own + 1;
        else if (before && before->reply == move->id.own + 1)
            before->reply = 0;
        before = own;
    }
}

bool th_policy_was_played(const th_policy *policy, th_move_id id, int since)
{
    return policy->records[id.own].last >= policy->first + since;
}
