/* The files that an HTTP listener serves. They are read once, and a request only ever looks a
 * name up among them, so no path can lead anywhere else. */
#pragma once

#include "base/error.h"

typedef struct th_site th_site;

th_site *th_site_new(void);
void th_site_free(th_site *site);

/* The site of a game's view, as in base/view_files.h. Its empty name gives a list of the others. */
th_site *th_site_of_view(const json_t *files);

/* In bytes. */
size_t th_site_size(const th_site *site);

/* name is the path in a URL, without the first slash; it replaces a file of the same name. */
void th_site_add_text(th_site *site, const char *name, const char *text);
bool th_site_add_file(th_site *site, const char *name, const char *path, th_error *error);

/* Adds the pages, scripts, styles and pictures in a folder and below it. */
bool th_site_add_folder(th_site *site, const char *folder, th_error *error);

/* The names that begin with prefix, without it, as a JSON array. */
json_t *th_site_list(const th_site *site, const char *prefix);
