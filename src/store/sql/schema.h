/* Bringing a database to the tables of tables.c. */
#pragma once

#include "store/sql/tables.h"

/* By dialect, the newest format. A change to a released one needs the next number, and a fixture in
 * tests/fixtures. */
extern const int th_formats[];

/* What a database's own dialect has for that. */
typedef struct th_migrator {
    /* Both give names, for the table ?. Indexes that a constraint needs are left out. */
    const char *list_columns, *list_indexes;
    void (*run)(th_db *db, const char *sql); /* one statement, whose text need not last */
} th_migrator;

/* In a transaction: adds the tables and columns that are missing; runs the statements, which end
 * with NULL; and then drops what is no longer described, and adds the indexes. */
void th_schema_migrate(th_db *db, const th_migrator *migrator, const char *const *statements);

/* The statement that makes a table, for g_free. */
char *th_schema_table(const th_table *table, th_dialect dialect);

/* For SQLite's format 4 and PostgreSQL's format 1. Every result is scored again, and a game that is
 * over gets its outcomes when its alarm loads it. */
#define TH_FROM_FORMAT_OF_0_1                                                                      \
    "UPDATE players SET skeleton_version = 0",                                                     \
        ("UPDATE scores SET number = coalesce((SELECT number FROM results r WHERE r.game = "       \
         "scores.game), 0)"),                                                                      \
        "DELETE FROM unscored WHERE game IN (SELECT game FROM results)",                           \
        "UPDATE standings SET idle = false", "UPDATE unscored SET number = 0",                     \
        "UPDATE seats SET ended = true WHERE game IN (SELECT key FROM games WHERE status = 2)",    \
        "INSERT INTO unscored (game, number) SELECT game, number FROM results",                    \
        "UPDATE games SET alarm_steady = 0 WHERE status = 2",                                      \
        ("INSERT INTO unconverted SELECT key FROM games UNION SELECT -number FROM results UNION "  \
         "SELECT 0")
