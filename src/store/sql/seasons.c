/* A preset's present season is the row that is not over. */
#include "store/seasons.h"

#include "store/sql/sql.h"

#define SEASONS "SELECT preset, number, began, ends, rules FROM seasons WHERE "

static void pass_seasons(th_rows *rows, th_each_season *each, void *context)
{
    while (th_sql_next(rows))
        each(&(th_season){th_sql_string(rows, 0), (int)th_sql_integer(rows, 1),
                          th_sql_integer(rows, 2), th_sql_integer(rows, 3),
                          th_sql_integer(rows, 4)},
             context);
}

static void keep_season(const th_season *season, void *kept)
{
    *(th_season *)kept = *season;
}

th_season th_db_get_season(th_db *db, const char *preset)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SEASONS "preset = ? AND NOT archived", preset);
    th_season season = {.number = 1, .ends_ms = TH_NEVER};

    pass_seasons(rows, keep_season, &season);
    season.preset = preset;
    return season;
}

void th_db_put_season(th_db *db, const th_season *s)
{
    th_sql_write(db,
                 "INSERT INTO seasons VALUES (?1, ?2, ?3, ?4, ?5, false) ON CONFLICT (preset, "
                 "number) DO UPDATE SET began = ?3, ends = ?4, rules = ?5",
                 s->preset, s->number, s->began_ms, s->ends_ms, s->rules);
}

void th_db_list_seasons(th_db *db, th_each_season *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SEASONS "NOT archived");

    pass_seasons(rows, each, context);
}

void th_db_list_old_seasons(th_db *db, const char *preset, int limit, th_each_season *each,
                            void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, SEASONS "preset = ? AND archived ORDER BY number DESC LIMIT ?", preset, limit);

    pass_seasons(rows, each, context);
}

int th_db_season_at(th_db *db, const char *preset, int64_t at_ms)
{
    int64_t number = th_sql_number(
        db,
        "SELECT number FROM seasons WHERE preset = ? AND began <= ? ORDER BY number DESC LIMIT 1",
        preset, at_ms);

    return (int)MAX(number, 1);
}

bool th_db_archive_season(th_db *db, const th_season *s)
{
    if (!th_sql_number(
            db, "SELECT 1 FROM standings WHERE preset = ? AND wins + draws + losses > 0 LIMIT 1",
            s->preset))
        return false;
    th_sql_write(db,
                 "INSERT INTO old_standings SELECT preset, player, mu, sigma, rating, wins, draws, "
                 "losses, idle, ?2 FROM standings WHERE preset = ?1 AND wins + draws + losses > 0",
                 s->preset, s->number);
    th_sql_write(db, "UPDATE seasons SET archived = true WHERE preset = ? AND number = ?",
                 s->preset, s->number);
    th_sql_write(db,
                 "UPDATE standings SET wins = 0, draws = 0, losses = 0, due = 0 WHERE preset = ?",
                 s->preset);
    return true;
}

void th_db_expire_standings(th_db *db, const char *preset)
{
    th_sql_write(db, "UPDATE standings SET due = 0 WHERE preset = ?", preset);
}

int64_t th_db_season_end_ms(th_db *db, const char *preset, int number)
{
    return th_sql_number(db, "SELECT ends FROM seasons WHERE preset = ? AND number = ?", preset,
                         number);
}
