/* A script is stored once, however many games, snapshots and origins have it. An entry is stored
 * packed: with the hash of the script's text in place of the script. */
#pragma once

#include "store/append.h"
#include "store/db.h"

/* A packed copy of entry. Unless append is NULL, it is given the script for its game. */
json_t *th_scripts_pack(const json_t *entry, th_append *append);

/* The scripts that one game has been given. */
typedef GHashTable th_scripts;
th_scripts *th_scripts_read(th_db *db, int64_t key);
void th_scripts_free(th_scripts *scripts);

/* Puts the script back, if entry is packed. False if that script is missing or damaged. */
bool th_scripts_unpack(const th_scripts *scripts, json_t *entry);
