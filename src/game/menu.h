/* A seat's offers as a search looks through them. A script's stay Lua's own tables, and only what
 * is asked for is read. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct th_menu_item {
    uint64_t key; /* a hash of its action */
    float lean;   /* the logarithm of its weight */
    bool is_complete;
} th_menu_item;

/* Its functions may end their caller with an error of the script's, so that must own no memory. */
typedef struct th_menu {
    int count;
    void *context;
    th_menu_item (*describe)(void *context, int index);
    bool (*is_sharp)(void *context, int index);
    json_t *(*action)(void *context, int index); /* a new reference */
} th_menu;

/* Gives the index of the offer to take, or -1 for none. After an incomplete one it is asked again.
 */
typedef struct th_picker {
    int (*pick)(void *context, const th_menu *menu);
    void *context;
} th_picker;

/* How deep offers may lead to further offers. */
#define TH_MAX_MENU_DEPTH 16

/* For an offer's "weight". */
float th_menu_lean(double weight);
