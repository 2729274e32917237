/* The rule that mail and pushes share: news is sent only while it is true, and news of a wait only
 * once its player is offline. */
#pragma once

#include "store/mail.h"

bool th_news_is_true(const th_mail *news, th_time now);
bool th_news_is_held(const th_mail *news, bool is_online);

/* When to try again: it waits as long again as it has, up to an hour. */
int64_t th_news_retry_ms(const th_mail *news, int64_t now_ms);
