/* The config's "webhooks" list. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

extern const th_setting th_webhook_table[];

/* Checks what the table cannot, and gives each an "id" by which its messages are stored. */
void th_webhooks_check(json_t *list, th_check *check);

/* Whether a hook is for this event of the game with that id and entry name. A private game has a
 * password or is unlisted. */
bool th_webhook_wants(const json_t *hook, const char *event, const char *game, const char *entry,
                      bool is_private);

/* text may be NULL. */
void th_check_web_url(th_check *check, const char *key, const char *text);
