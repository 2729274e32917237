#include "notify/news.h"

#include "game/game.h"

bool th_news_is_true(const th_mail *news, th_time now)
{
    json_auto_t *details = json_loads(news->body, 0, NULL);
    bool is_awaited = news->is_pending && news->turn == th_get_integer(details, "turn");

    switch (news->kind) {
    case TH_MAIL_TURN:
        return is_awaited;
    case TH_MAIL_DEADLINE:
        return is_awaited && th_alarm_wall_ms(news->deadline, now) != TH_NEVER;
    case TH_MAIL_INVITATION:
        return news->is_invited;
    case TH_MAIL_PAIRING:
        return news->status == TH_RUNNING;
    case TH_MAIL_RESULT:
        return news->status != TH_RUNNING;
    case TH_MAIL_BYE:
    case TH_MAIL_CANCELLATION:
        return true;
    default:
        return news->status != TH_ANY_STATUS;
    }
}

bool th_news_is_held(const th_mail *news, bool is_online)
{
    return is_online && (news->kind == TH_MAIL_TURN || news->kind == TH_MAIL_VOTE);
}

int64_t th_news_retry_ms(const th_mail *news, int64_t now_ms)
{
    return now_ms + CLAMP(now_ms - news->at_ms, TH_SECOND_MS, TH_HOUR_MS);
}
