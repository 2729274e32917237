/* Each game's inputs, events and latest snapshot; and named saves. Bodies are opaque here. */
#pragma once

#include "store/store.h"

/* An input, or a snapshot of the game after the input of that number. */
typedef struct th_page {
    int64_t number;
    uint64_t digest;
    const char *body;
} th_page;

/* Returns false to stop. It must not use the store. */
typedef bool th_each_page(const th_page *page, void *context);

void th_store_add_input(th_store *store, int64_t game, th_page page);
void th_store_read_inputs(th_store *store, int64_t game, int64_t after, th_each_page *each,
                          void *context);
void th_store_put_snapshot(th_store *store, int64_t game, th_page page);
void th_store_read_snapshot(th_store *store, int64_t game, th_each_page *each, void *context);

/* audience is a GArray of seat numbers, or NULL for everybody. */
void th_store_add_event(th_store *store, int64_t game, int64_t seq, const GArray *audience,
                        const char *body);

/* Every event after a seq, in order, each with whether the seat may see it. */
typedef bool th_each_event(int64_t seq, const char *body, bool visible, void *context);
void th_store_read_events(th_store *store, int64_t game, int64_t after, int seat,
                          th_each_event *each, void *context);

typedef struct th_save {
    int64_t owner; /* 0 for the admin, or minus the key of the game that it is deleted with */
    const char *name, *game;
    int64_t turn, at_ms;
} th_save;

void th_store_put_save(th_store *store, const th_save *save, const char *body);

/* The body, for g_free; or NULL. */
char *th_store_get_save(th_store *store, int64_t owner, const char *name);
void th_store_list_saves(th_store *store, int64_t owner,
                         void (*each)(const th_save *save, void *context), void *context);
