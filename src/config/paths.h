/* Where files are. */
#pragma once
#include <turnhost/settings.h>

#define TH_MAX_PATH 4096

/* Replaces *path, unless it is NULL. */
void th_path_make_absolute(char **path, const char *folder);

/* The templates, the games and the web client that come with turnhost: those in the source tree for
 * a program that runs where it was built, and otherwise the installed ones, even if the
 * installation has been moved. */
const char *th_data_folder(void);
const char *th_games_folder(void);
char *th_web_folder(void); /* for g_free */

/* A file's first line, for g_free; or NULL, after a mistake under that key. */
char *th_path_read_secret(const char *path, const char *key, th_check *check);

/* Notes a mistake under that key unless path is NULL, or a PEM file with a certificate. */
void th_path_check_certificates(const char *path, const char *key, th_check *check);
