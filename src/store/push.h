/* Browsers that take pushes, and the news that waits for them. As in db.h. */
#pragma once

#include "store/mail.h"

/* A player's oldest go when there would be more. */
#define TH_MAX_DEVICES 20

/* A browser's subscription. It lasts as long as the token with which it was made. */
typedef struct th_device {
    int64_t id, player;
    const char *token; /* its hash; only written */
    const char *endpoint, *public_key, *secret;
    const char *site; /* the origin of the page that made it, or NULL */
    int64_t at_ms;
} th_device;

typedef void th_each_device(const th_device *device, void *context);

/* The server's own key, or NULL until some browser has asked for it. */
char *th_db_get_push_key(th_db *db);
void th_db_put_push_key(th_db *db, const char *key);
bool th_db_has_push_key(th_db *db);

/* It takes the place of any with the same endpoint. */
void th_db_put_device(th_db *db, const th_device *device);
void th_db_delete_device(th_db *db, int64_t player, const char *endpoint);

/* Those of a player whose tokens are good; with an id that is not 0, only that one. */
void th_db_list_devices(th_db *db, int64_t player, int64_t id, int64_t now_ms, th_each_device *each,
                        void *context);

/* Drops those of a player whose tokens are gone. */
void th_db_prune_devices(th_db *db, int64_t player);

/* A game's news, for each of its player's devices. It takes the place of any of its kind. For a
 * tournament's own news, key is minus that one's. */
void th_db_put_push(th_db *db, int64_t key, const th_mail *news);
void th_db_withdraw_push(th_db *db, int64_t key, int64_t player, th_mail_kind kind);

/* As th_db_next_mail; but each is given all the news of one game for one device, the newest first.
 * busy has the ids of devices. */
int64_t th_db_next_push(th_db *db, int64_t now_ms, const char *busy, int64_t *device,
                        th_each_mail *each, void *context);
void th_db_delete_push(th_db *db, int64_t id);

/* It also stores the news' at_ms. */
void th_db_put_off_push(th_db *db, const th_mail *news, int64_t due_ms);

/* Drops the news that has waited for two days. */
void th_db_prune_pushes(th_db *db, int64_t now_ms);
