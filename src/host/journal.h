/* A game's past in the store. Its journal begins with an origin, a snapshot of the game as it was
 * created, and has another wherever a save was loaded over it. Each input is kept with a digest
 * of what it did, by which a replay is held to the first run. */
#pragma once

#include "game/game.h"
#include "store/games.h"

void th_journal_add_input(th_store *store, int64_t key, int64_t number, const th_input *input,
                          const th_outcome *outcome);
void th_journal_add_origin(th_store *store, int64_t key, int64_t number, const th_game *game);

/* number is that of the last input. */
void th_journal_snapshot(th_store *store, int64_t key, int64_t number, const th_game *game);

/* The game from its last snapshot and the inputs since, which are counted in replayed. */
th_game *th_journal_load(th_store *store, const th_catalog *catalog, const th_record *record,
                         int64_t *replayed, th_error *error);

/* The best that can be made of a journal that will not load: past a bad snapshot from the origin,
 * and failing that with whichever inputs today's rules accept. */
th_game *th_journal_salvage(th_store *store, const th_catalog *catalog, const th_record *record,
                            th_error *error);

/* Replays the whole journal, and compares it with the recorded events and the game as it loads. */
bool th_journal_verify(th_store *store, const th_catalog *catalog, const th_record *record,
                       th_error *error);
