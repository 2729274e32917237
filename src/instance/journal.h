/* A game's past in the store. Its journal begins with an origin, a snapshot of the game as it was
 * created, and has another wherever a save was loaded over it. Each input is kept with a digest
 * of what it did, by which a replay is held to the first run.
 *
 * An input that has been converted from an earlier release has a digest of its own text only. */
#pragma once

#include "game/game.h"
#include "store/append.h"
#include "store/db.h"

/* An origin's body begins with this, once it is uncompressed. */
#define TH_ORIGIN_PREFIX "{\"origin\":"

/* Each takes the number of the game's last input, which the first two add. */
void th_journal_add_input(th_append *append, int64_t number, const th_input *input,
                          const th_outcome *outcome);
void th_journal_add_origin(th_append *append, int64_t number, const th_game *game);

/* The same for a game as th_game_save gives it. */
void th_journal_add_saved(th_append *append, int64_t number, json_t *saved);

/* A snapshot takes the place of the last; as a waypoint it is also kept. */
void th_journal_add_snapshot(th_append *append, int64_t number, const th_game *game,
                             bool as_waypoint);

/* A copy of the pages that a replay needs, which then needs no store. */
typedef struct th_journal th_journal;
typedef enum th_journal_start { TH_FROM_SNAPSHOT, TH_FROM_ORIGIN } th_journal_start;

th_journal *th_journal_read(th_db *db, const th_record *record, th_journal_start start);

/* At most so many inputs after a number, behind a snapshot that may be NULL. */
th_journal *th_journal_read_part(th_db *db, int64_t key, const th_page *snapshot, int64_t after,
                                 guint most);
void th_journal_free(th_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_journal, th_journal_free)

/* The inputs that it has. */
int64_t th_journal_length(const th_journal *journal);

/* The game from its last snapshot and the inputs since. */
th_game *th_journal_replay(const th_journal *journal, const th_catalog *catalog, th_error *error);

/* The entry in its last snapshot, or NULL if that cannot be read. */
json_t *th_journal_entry(const th_journal *journal);

/* A game neither replays nor goes on without its timer's time zone. The error then begins so. */
#define TH_ZONE_FAULT "its timer needs the time zone"
bool th_journal_require_zone(const th_game *game, th_error *error);

/* A replay that takes its journal in parts. */
typedef struct th_replay {
    const th_catalog *catalog;
    int64_t last; /* it stops after the input with this number */
    int64_t turn; /* whose beginning it looks for, or 0 */
    bool stops_at_turn;
    bool lenient; /* it leaves out the inputs that the rules refuse */

    th_game *game;         /* for its caller to free */
    int64_t number;        /* the last page's */
    int64_t turn_began;    /* the number of the last input that began that turn, or 0 */
    th_time next_at;       /* once it has stopped after its last: the time of the next input */
    int64_t converted_seq; /* the last event of an input that has been converted */
    uint64_t events;       /* a checksum of all that were emitted */
    th_error error;
} th_replay;

/* False once it has stopped, or failed. */
bool th_replay_continue(th_replay *replay, const th_journal *journal);

/* The best that can be made of a journal, read from its origin, that may not load: past a bad
 * snapshot from the origin, and failing that with whichever inputs today's rules accept. */
th_game *th_journal_salvage(const th_journal *journal, const th_catalog *catalog, th_error *error);

/* Replays the whole journal, and compares it with the recorded events and the game as it loads. */
bool th_journal_verify(th_db *db, const th_catalog *catalog, const th_record *record,
                       th_error *error);
