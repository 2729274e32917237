/* The config's "mail" group. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

#define TH_MAX_EMAIL 254

typedef struct th_mail_settings {
    char *relay; /* NULL if the server sends no mail */
    char *from, *link;
    char *user, *password_file, *password; /* the last is what that has */
    char *ca_file;
    bool tls;
    int64_t gather_ms;
} th_mail_settings;

extern const th_setting th_mail_table[];

/* Completes settings that were read from the table; paths are relative to folder. */
void th_mail_settings_check(th_mail_settings *settings, const char *folder, th_check *check);
void th_mail_settings_clear(th_mail_settings *settings);

/* Whether it is a plain address, which is safe in a header and a command as it stands. */
bool th_is_email(const char *text);
