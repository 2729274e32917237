/* The names in one game that an earlier release stored, and taking them out of its JSON. */
#pragma once

#include "store/db.h"

#include <jansson.h>

typedef struct th_old_names {
    GHashTable *all;   /* a name -> the marker of the player who has it */
    GHashTable *safe;  /* those that mean a player wherever they stand */
    GHashTable *ruled; /* those that the rules are to know by their markers */
    char *entry;       /* as text */
    GString *played;   /* the script's states and actions, as JSON; fill it before any is learned */
    bool has_script;
    th_each_name *keep;
    void *context;
} th_old_names;

/* entry, which may be NULL, is the game's. keep is given each name that is learned. */
th_old_names th_old_names_new(const json_t *entry, th_each_name *keep, void *context);
void th_old_names_clear(th_old_names *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_old_names, th_old_names_clear)

/* From now on the name, which may be NULL, stands for this player; a th_each_name. */
void th_old_names_learn(int64_t player, const char *name, void *context);

/* The player for whom it stands, or 0. */
int64_t th_old_names_find(const th_old_names *names, const char *name);

/* These change their JSON in place. The first learns the name under a key as the player's, if that
 * is not 0, and puts its marker there. */
void th_old_names_take(th_old_names *names, json_t *object, const char *key, int64_t player);
/* The same for a name that the rules are given. One that is in what was played, and cannot be told
 * from another word there, stays as it is: the script may look for it. */
void th_old_names_take_seated(th_old_names *names, json_t *object, const char *key, int64_t player);
void th_old_names_mark_snapshot(th_old_names *names, json_t *snapshot, bool marks_state);

/* Wherever they stand in the value under a key. */
void th_old_names_mark(GHashTable *markers, json_t *object, const char *key);
