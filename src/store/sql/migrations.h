/* The parts of the schemas' steps that both databases understand. */
#pragma once

/* Of two nodes that make a game for one key, the second has a clash. */
#define TH_ADD_CREATE_KEYS                                                                         \
    "ALTER TABLE games ADD COLUMN create_key TEXT;\n"                                              \
    "CREATE UNIQUE INDEX games_by_create_key ON games (creator, create_key)\n"                     \
    "  WHERE create_key NOTNULL;\n"

/* A seat has ended while its game has a result. */
#define TH_ADD_ENDED_SEATS                                                                         \
    "ALTER TABLE seats ADD COLUMN ended BOOLEAN;\n"                                                \
    "UPDATE seats SET ended = true WHERE game IN (SELECT key FROM games WHERE status = 2);\n"      \
    "CREATE INDEX seats_in_play ON seats (player) WHERE ended ISNULL;\n"

#define TH_INDEX_RESULTS "CREATE INDEX results_by_entry ON results (entry, number);\n"

/* Every result is scored again, and a game that is over gets its outcomes when its alarm loads it.
 */
#define TH_RESCORE_ALL                                                                             \
    "UPDATE scores SET number = coalesce((SELECT number FROM results r WHERE r.game = "            \
    "scores.game), 0);\n"                                                                          \
    "DELETE FROM unscored WHERE game IN (SELECT game FROM results);\n"                             \
    "UPDATE unscored SET number = 0;\n"                                                            \
    "INSERT INTO unscored (game, number) SELECT game, number FROM results;\n"                      \
    "UPDATE games SET alarm_steady = 0 WHERE status = 2;\n"                                        \
    "CREATE INDEX scores_by_player ON scores (player, preset, number);\n"                          \
    "CREATE INDEX unscored_by_number ON unscored (number, id);\n"                                  \
    "CREATE INDEX listed_by_player ON listed (player);\n"
