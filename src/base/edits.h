/* The edits that turn one list of texts into another. */
#pragma once

#include "base/json_parts.h"

typedef struct th_list_edit {
    enum { TH_CHANGE_ITEM, TH_INSERT_ITEM, TH_REMOVE_ITEM } kind;
    int place;  /* in the first list */
    int source; /* the new item's place in the second, if there is one */
} th_list_edit;

/* Takes arrays of th_span, and returns one of th_list_edit. The edits run from the end of the list
 * to its start, so that none moves the place of a later one. They are the fewest possible if a few
 * dozen will do, or if one run of items was inserted or removed. The time is linear. */
GArray *th_list_edits(const GArray *before, const GArray *after);
