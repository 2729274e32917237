/* turnhostctl(1). A command declares its words, arguments and options; run gets them checked. */
#pragma once

#include "base/check.h"
#include "config/config.h"

#include <openssl/bio.h>
#include <stdio.h>

typedef struct th_ctl {
    char *config, *state_dir;
    char *database;    /* the config's URI, once state_dir has been read from it; or NULL */
    th_config *loaded; /* by th_ctl_load_config */
    char *server, *user, *fingerprint, *title, *setup;
    BIO *link; /* to the daemon, once it has been called */
    gboolean json, off, verify, all, ruleset, bots, draw, claim, unlisted, csv;
    char **winners, **choices;
    char *players, *invite, *links, *code;
    char *rounds, *starts_at, *season;
    char *as, *to, *after, *count, *status;
    char *order, *ties, *threshold, *round_speed, *seed, *script, *games, *bot, *move_time;
    char **args; /* after the command's own words */
    const struct th_command *command;
    th_error error; /* if its reason is TH_OK after a failure, that has been reported already */
} th_ctl;

typedef struct th_command {
    const char *name; /* one word or two */
    const char *usage;
    const char *summary;
    int least, most;     /* arguments */
    const char *options; /* those beyond the common ones, each between spaces */
    bool (*run)(th_ctl *ctl);
    const char *method; /* for a function that serves several commands */
} th_command;

/* Each ends with a row that has no name. */
extern const th_command th_game_commands[], th_save_commands[], th_account_commands[];
extern const th_command th_forecast_commands[], th_calendar_commands[], th_simulate_commands[];
extern const th_command th_author_commands[], th_steer_commands[], th_play_commands[],
    th_test_commands[], th_cluster_commands[], th_moderation_commands[], th_standings_commands[],
    th_invitation_commands[], th_upgrade_commands[], th_tournament_commands[];

/* steer.c: lists the games that a command on many was refused for, and counts both kinds under
 * those words. */
void th_show_tally(const json_t *result, const char *done, const char *refused);

/* Names with commas between them, as a list; NULL gives NULL. */
json_t *th_ctl_split_names(const char *list);

/* client.c: calls the daemon. Takes params. NULL on failure; a refusal's code is the error's
 * detail. */
json_t *th_ctl_call(th_ctl *ctl, const char *method, json_t *params);

/* Follows "next" through every page, and returns all that was listed under key. */
json_t *th_ctl_call_pages(th_ctl *ctl, const char *method, json_t *params, const char *key);

/* The next message, however long it takes; or NULL. */
json_t *th_ctl_listen(th_ctl *ctl);

/* Signs in too, if the daemon is remote. A call does this itself. */
bool th_ctl_connect(th_ctl *ctl);
void th_ctl_hang_up(th_ctl *ctl);
void th_ctl_set_patience(int socket, bool limited);

/* gym.c: play --json. */
bool th_ctl_run_gym(th_ctl *ctl, const json_t *entry, const char *seed);

/* remote.c */
BIO *th_ctl_dial(th_ctl *ctl);

/* input.c: a file in the state directory, for g_free; or NULL. */
char *th_ctl_state_path(th_ctl *ctl, const char *name);

/* The path or URI of the daemon's database, for g_free; or NULL. */
char *th_ctl_database(th_ctl *ctl);

/* False after printing its mistakes. */
bool th_ctl_load_config(th_ctl *ctl);

/* The checked entry of a game or preset in the config, with what --choose says. */
json_t *th_ctl_find_entry(th_ctl *ctl, const char *name);
json_t *th_ctl_read_choices(th_ctl *ctl);

/* --setup, as JSON or else as text; NULL without it. */
json_t *th_ctl_read_setup(const th_ctl *ctl);

/* From --seed, or the entry, or else fallback. NULL after a mistake. */
const char *th_ctl_seed(th_ctl *ctl, const json_t *entry, const char *fallback);

/* From the terminal, with a prompt and perhaps twice; or else a line of standard input. */
#define TH_PASSWORD_BYTES (4 * TH_MAX_PASSWORD + 8)
bool th_ctl_read_password(th_ctl *ctl, const char *prompt, bool twice, char *password);

/* "-" is standard input. */
json_t *th_ctl_read_json(th_ctl *ctl, const char *path);

/* Leaves value alone if text is NULL. */
bool th_ctl_number(th_ctl *ctl, const char *what, const char *text, int64_t min, int64_t max,
                   int64_t *value);

/* Prints the mistakes, if there are any, and then returns false. */
bool th_ctl_passed(th_check *check);

/* output.c: prints result as JSON, or else through show. Takes it. False if it is NULL. */
bool th_ctl_print(const th_ctl *ctl, json_t *result, void (*show)(const json_t *result));
void th_print_json(const json_t *value);

/* Text from a ruleset, made harmless to a terminal. */
void th_print_lines(FILE *file, const char *text);

/* Columns that are as wide as their widest cell. */
typedef GPtrArray th_table;
th_table *th_table_new(void);

/* The cells are parted by tabs. */
void th_table_add(th_table *table, const char *format, ...) TH_PRINTF(2, 3);

/* Frees the table. */
void th_table_print(th_table *table);

/* For g_free: a Unix time in a zone (NULL for the local one), and a duration to the second. */
char *th_format_time(int64_t unix_ms, GTimeZone *zone);
char *th_format_span(int64_t ms);

/* games.c: one game, as admin.show gives it. */
void th_show_game(const json_t *game);
void th_table_add_result(th_table *table, const json_t *result);
