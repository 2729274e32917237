/* Draws the views of one moment, and the part that they have in common only once. */
#pragma once

#include "base/json_parts.h"
#include "game/game.h"

/* Begin with only the game set. */
typedef struct th_views {
    const th_game *game;
    GString *common, *own; /* their members, without braces */
    uint64_t common_hash, hash;
    int seat; /* whose own and hash are drawn */

    /* own overrides a common member, so it has the whole view, and common must be left out. */
    bool own_is_whole;
    th_members common_members; /* made on first use */
} th_views;

void th_views_clear(th_views *views);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_views, th_views_clear)

/* Draws a seat's view, and returns its hash. */
uint64_t th_views_draw(th_views *views, int seat);

/* Appends what follows the common members in the view that was last drawn. */
void th_views_write_own(const th_views *views, GString *out);
