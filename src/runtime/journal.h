/* A game's past in the store. Its journal begins with an origin, a snapshot of the game as it was
 * created, and has another wherever a save was loaded over it. Each input is kept with a digest
 * of what it did, by which a replay is held to the first run. */
#pragma once

#include "game/game.h"
#include "store/backend.h"

/* Each takes the number of the game's last input, which the first two add. */
void th_journal_add_input(th_append *append, int64_t number, const th_input *input,
                          const th_outcome *outcome);
void th_journal_add_origin(th_append *append, int64_t number, const th_game *game);
void th_journal_add_snapshot(th_append *append, int64_t number, const th_game *game);

/* A copy of the pages that a replay needs, which then needs no store. */
typedef struct th_journal th_journal;
typedef enum th_journal_start { TH_FROM_SNAPSHOT, TH_FROM_ORIGIN } th_journal_start;

th_journal *th_journal_read(th_db *db, const th_record *record, th_journal_start start);
void th_journal_free(th_journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_journal, th_journal_free)

/* The inputs that it has. */
int64_t th_journal_length(const th_journal *journal);

/* The game from its last snapshot and the inputs since. */
th_game *th_journal_replay(const th_journal *journal, const th_catalog *catalog, th_error *error);

/* The best that can be made of a journal, read from its origin, that may not load: past a bad
 * snapshot from the origin, and failing that with whichever inputs today's rules accept. */
th_game *th_journal_salvage(const th_journal *journal, const th_catalog *catalog, th_error *error);

/* Replays the whole journal, and compares it with the recorded events and the game as it loads. */
bool th_journal_verify(th_db *db, const th_catalog *catalog, const th_record *record,
                       th_error *error);
