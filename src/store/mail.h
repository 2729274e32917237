/* Mail that is waiting, and the codes that it carries. As in db.h. */
#pragma once

#include "base/bucket.h"
#include "store/db.h"

/* A player chooses among the kinds of news. These numbers are stored. */
typedef enum th_mail_kind {
    TH_MAIL_TURN,
    TH_MAIL_DEADLINE,
    TH_MAIL_LAPSE,
    TH_MAIL_INVITATION,
    TH_MAIL_RESULT,
    TH_NEWS_KINDS,
    TH_MAIL_VOTE = 50, /* news too, which is chosen with TH_MAIL_TURN */
    TH_MAIL_PAIRING,   /* a tournament's three, which are chosen with TH_MAIL_INVITATION */
    TH_MAIL_BYE,
    TH_MAIL_CANCELLATION,
    TH_MAIL_CONFIRMATION = 100,
    TH_MAIL_RESET,
} th_mail_kind;

static inline bool th_mail_is_news(th_mail_kind kind)
{
    return kind < TH_MAIL_CONFIRMATION;
}

/* The bit of a player's mail_kinds that asks for a kind of news. */
static inline int th_mail_choice(th_mail_kind kind)
{
    if (kind < TH_NEWS_KINDS)
        return 1 << kind;
    return 1 << (kind == TH_MAIL_VOTE ? TH_MAIL_TURN : TH_MAIL_INVITATION);
}

/* A piece of news, of which a player has one for each game and kind; or a mail by itself. */
typedef struct th_mail {
    int64_t id, player;
    th_mail_kind kind;
    const char *address; /* NULL for news, which goes to the player's own */
    int64_t at_ms;
    const char *body;

    /* Only read. */
    int unanswered;     /* how often the relay has got it and given no answer */
    int64_t expires_ms; /* of its code; 0 if that is gone */

    /* How its game stands now. */
    int status; /* or TH_ANY_STATUS if it is gone */
    int64_t turn;
    th_alarm deadline;
    bool is_pending, is_invited; /* the player is */
} th_mail;

typedef void th_each_mail(const th_mail *mail, void *context);

/* A game's news, if the player wants that kind; or a tournament's, whose key is then negated. It is
 * due no sooner than gap_ms after their last mail. */
void th_db_put_news(th_db *db, int64_t key, const th_mail *news, int64_t gap_ms);
void th_db_withdraw_news(th_db *db, int64_t key, int64_t player, th_mail_kind kind);

/* For one that is not news. It takes the place of the player's last of its kind. */
void th_db_put_mail(th_db *db, const th_mail *mail);

/* The time at which the next is due, or TH_NEVER. If that is past, each is given that mail, or all
 * the news of its player. It skips the players whose ids are in busy, as in ",1,4,". */
int64_t th_db_next_mail(th_db *db, int64_t now_ms, const char *busy, th_each_mail *each,
                        void *context);
void th_db_delete_mail(th_db *db, int64_t id);

/* It also stores the mail's at_ms and unanswered. */
void th_db_put_off_mail(th_db *db, const th_mail *mail, int64_t due_ms);

/* The player has been sent news, and is to get no more before a time. */
void th_db_set_mailed(th_db *db, int64_t player, int64_t now_ms, int64_t next_ms);
int64_t th_db_count_mails(th_db *db);

/* A code is its hash. A player has one of each kind. */
void th_db_put_code(th_db *db, const char *code, const th_mail *mail, int64_t expires_ms);

/* The code's player, or 0; and the address that it was sent to, for g_free. */
int64_t th_db_find_code(th_db *db, const char *code, th_mail_kind kind, int64_t now_ms,
                        char **address);
void th_db_end_codes(th_db *db, int64_t player, th_mail_kind kind);

/* A rate that all nodes share and that outlasts a restart. The name is a hash, since it may be of a
 * stranger's address. */
typedef struct th_allowance {
    char name[65];
    th_rate rate;
} th_allowance;

th_allowance th_allowance_for(th_rate rate, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The confirmations that one player can have sent to one mailbox. */
th_allowance th_confirmation_allowance(int64_t player, const char *address);

/* What an address has in common with its other spellings, for g_free. */
char *th_mailbox_of(const char *address);

/* Takes a use of each and returns 0, or takes none and returns the milliseconds to wait. */
int64_t th_db_take_allowances(th_db *db, const th_allowance *allowances, size_t count,
                              int64_t now_ms);
void th_db_refill_allowance(th_db *db, th_allowance allowance);

/* Drops the codes and allowances that have run out, and mail that has waited for two days. Returns
 * how many mails, and pieces of news, those were. */
int64_t th_db_prune_mail(th_db *db, int64_t now_ms);
