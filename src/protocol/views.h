/* Draws the views of one moment, and the part that they have in common only once. */
#pragma once

#include "base/json_parts.h"
#include "game/game.h"
#include "store/names.h"

/* Begin with only the game and the namer set. */
typedef struct th_views {
    const th_game *game;
    th_namer *namer;

    /* The view that was last drawn. Its two parts are members, without braces. */
    int seat;
    uint64_t hash;
    const GString *common; /* is empty if own overrides one of them, and so holds them all */
    GString *own;

    /* The ruleset's common view. The last two are made when they are first needed. */
    GString *shared;
    uint64_t shared_hash;
    th_members shared_members;
    GBytes *shared_bytes;
} th_views;

void th_views_clear(th_views *views);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_views, th_views_clear)

/* Draws a seat's view, and returns its hash. */
uint64_t th_views_draw(th_views *views, int seat);

/* Appends what follows the common members in the view that was last drawn. */
void th_views_write_own(const th_views *views, GString *out);

/* The members of a view that a client has, for a patch to be made from. Both are NULL for none. */
typedef struct th_shown_view {
    GBytes *common, *own;
} th_shown_view;

/* Makes shown the view that was last drawn. */
void th_views_keep(th_views *views, th_shown_view *shown);
void th_shown_view_clear(th_shown_view *shown);
