/* The text of a mail. No header has anything that a player has typed, but for a checked address. */
#pragma once

#include "runtime/runtime.h"
#include "store/mail.h"

/* mails are th_mail: a player's news, or one of another kind. For g_free. */
char *th_compose(const th_config *config, const th_player *player, const char *to,
                 const GArray *mails, th_time now);
