/* One mail's way through the mailer: read from the store, sorted, sent, and its outcome stored. */
#pragma once

#include "notify/smtp.h"
#include "store/mail.h"
#include "store/names.h"

typedef struct th_letter {
    th_config *config;
    th_time now;
    th_player player;
    GStringChunk *texts;
    GArray *taken; /* th_mail: one with a code, or a player's news */

    /* Those of them that are to be sent, that wait for the player to leave, and that are not. */
    GArray *wanted, *held, *unwanted;
    th_smtp_result result;
} th_letter;

th_letter th_letter_new(th_config *config, th_time now);
void th_letter_clear(th_letter *letter);

/* Takes the mail that is due, if any. It has busy and returns a time as th_db_next_mail does. */
int64_t th_letter_read(th_letter *letter, th_namer *namer, const char *busy);
void th_letter_sort(th_letter *letter, bool is_online);

/* For one with something that is wanted. It blocks. */
void th_letter_send(th_letter *letter, atomic_bool *stopping);

/* Each is for any outcome but TH_SMTP_DOWN. */
void th_letter_log(const th_letter *letter, const th_logger *log);
void th_letter_store_outcome(const th_letter *letter, th_db *db, int64_t now_ms);
