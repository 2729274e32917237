/* Every table, described once. Both databases' schemas, their migration, a copy from one to the
 * other, and the statements for a game's and a player's row all follow from this. */
#pragma once

#include "store/sql/sql.h"

enum {
    TH_REQUIRED = 1 << 0,
    TH_SORTED = 1 << 1,   /* a text that is compared by its bytes */
    TH_COUNTED = 1 << 2,  /* the table's key, which is given by a counter that never goes back */
    TH_PROGRESS = 1 << 3, /* of a game: written with every batch, and not with the rest */
    TH_SQLITE_ONLY = 1 << 4,
    TH_POSTGRES_ONLY = 1 << 5,
    TH_CLUSTERED = 1 << 6,  /* a table of short rows, which SQLite stores in the order of its key */
    TH_NOT_COPIED = 1 << 7, /* to another database */
    TH_UNIQUE = 1 << 8,     /* an index */
};

typedef struct th_column {
    const char *name;
    th_sql_type type;
    size_t offset, size; /* of its member in the table's struct; the size is 0 if it has none */
    unsigned flags;
} th_column;

typedef struct th_index {
    const char *name, *what;
    unsigned flags;
} th_index;

typedef struct th_table {
    const char *name;
    const th_column *columns; /* the last has no name */
    const char *key;
    unsigned flags;
    const char *unique;
    th_index indexes[8];
    const char *copies; /* a condition that leaves out the rows that only wait to be purged */
} th_table;

extern const th_table th_tables[]; /* the last has no name */

/* Their rows are a th_record, a th_player and a th_tournament. */
extern const th_column th_game_columns[], th_player_columns[], th_tournament_columns[];

static inline bool th_dialect_has(th_dialect dialect, unsigned flags)
{
    return !(flags & (dialect == TH_SQLITE ? TH_POSTGRES_ONLY : TH_SQLITE_ONLY));
}

/* row.c: the columns that have a member, as a struct. Which of those are meant: */
typedef enum th_columns { TH_ALL_COLUMNS, TH_PROGRESS_COLUMNS, TH_OTHER_COLUMNS } th_columns;

/* Takes a statement in which each {...} stands for its text once for each of those columns, joined
 * by commas, with * for the column's name and # for its place from 1. Returns a constant, which is
 * kept in *cache. */
const char *th_row_sql(const char **cache, const char *pattern, const th_column *columns,
                       th_columns which);

/* Both return how many columns that was. The second reads all, from the row's first on. */
int th_row_values(const th_column *columns, th_columns which, const void *row, th_value *values);
int th_row_read(const th_column *columns, th_rows *rows, void *row);

/* For the texts among its members. */
void th_row_duplicate(const th_column *columns, void *row);
void th_row_free(const th_column *columns, void *row);
