/* Accounts. A password is never an argument, where other users could read it. */
#include "ctl/ctl.h"

#include <string.h>

static void add_account(th_table *table, const json_t *account)
{
    const char *kind = th_get_boolean(account, "guest") ? "guest" : "account";
    g_autofree char *until = th_get_integer(account, "muted_until")
                                 ? th_format_time(th_get_integer(account, "muted_until"), NULL)
                                 : NULL;
    g_autofree char *muted = until ? g_strconcat("muted until ", until, NULL) : g_strdup("");

    if (th_get_boolean(account, "program"))
        kind = "program";
    if (th_get_boolean(account, "moderator"))
        kind = "moderator";
    th_table_add(table, "%s\t%s\t%s", th_get_text(account, "name"),
                 th_get_boolean(account, "admin") ? "admin" : kind,
                 th_get_boolean(account, "banned") ? "banned" : muted);
}

static void show_account(const json_t *account)
{
    th_table *table = th_table_new();

    add_account(table, account);
    th_table_print(table);
}

static void show_accounts(const json_t *result)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *account;

    th_table_add(table, "NAME\tKIND");
    json_array_foreach(json_object_get(result, "accounts"), index, account)
        add_account(table, account);
    th_table_print(table);
}

static bool list(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call_pages(ctl, "admin.accounts", json_object(), "accounts"),
                        show_accounts);
}

static bool set_password(th_ctl *ctl)
{
    char password[TH_PASSWORD_BYTES];

    return th_ctl_connect(ctl) && th_ctl_read_password(ctl, "Password: ", true, password) &&
           th_ctl_print(
               ctl,
               th_ctl_call(ctl, ctl->command->method,
                           json_pack("{ss ss}", "name", ctl->args[0], "password", password)),
               show_account);
}

static bool set_flag(th_ctl *ctl)
{
    bool on = !ctl->off && strcmp(ctl->command->name, "account unban") != 0;

    return th_ctl_print(ctl,
                        th_ctl_call(ctl, ctl->command->method,
                                    json_pack("{ss sb}", "name", ctl->args[0], "on", on)),
                        show_account);
}

static void show_details(const json_t *account)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *one;

    show_account(account);
    if (th_get_text(account, "email"))
        printf("mail goes to %s\n", th_get_text(account, "email"));
    json_array_foreach(json_object_get(account, "identities"), index, one) {
        g_autofree char *line = g_strdup_printf(
            "is %s at %s", th_get_text(one, "subject"),
            th_get_text(one, "issuer") ? th_get_text(one, "issuer") : "the site's own back end");
        th_print_lines(stdout, line);
    }
    th_table_add(table, "ADDRESS\tWAY\tTIMES\tFIRST\tLAST");
    json_array_foreach(json_object_get(account, "sign_ins"), index, one) {
        g_autofree char *first = th_format_time(th_get_integer(one, "first"), NULL);
        g_autofree char *last = th_format_time(th_get_integer(one, "last"), NULL);
        th_table_add(table, "%s\t%s\t%d\t%s\t%s", th_get_text(one, "address"),
                     th_get_text(one, "way"), (int)th_get_integer(one, "count"), first, last);
    }
    th_table_print(table);
}

static bool show(th_ctl *ctl)
{
    return th_ctl_print(
        ctl, th_ctl_call(ctl, "admin.account_show", json_pack("{ss}", "name", ctl->args[0])),
        show_details);
}

static bool rename_account(th_ctl *ctl)
{
    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "admin.account_rename",
                                    json_pack("{ss ss}", "name", ctl->args[0], "to", ctl->args[1])),
                        show_account);
}

static void show_token(const json_t *result)
{
    th_table *table = th_table_new();

    th_table_add(table, "player\t%s", th_get_text(result, "player"));
    th_table_add(table, "token\t%s", th_get_text(result, "token"));
    th_table_add(table, "link\t#/token/%s", th_get_text(result, "code"));
    th_table_print(table);
}

static bool give_token(th_ctl *ctl)
{
    return th_ctl_print(
        ctl,
        th_ctl_call(ctl, "admin.token",
                    json_pack("{ss ss*}", "external", ctl->args[0], "name", ctl->args[1])),
        show_token);
}

static bool mute(th_ctl *ctl)
{
    g_autofree char *time = ctl->args[1] ? g_strjoinv(" ", ctl->args + 1) : g_strdup("0");

    return th_ctl_print(ctl,
                        th_ctl_call(ctl, "moderation.mute",
                                    json_pack("{ss ss}", "player", ctl->args[0], "for", time)),
                        show_account);
}

static bool export_account(th_ctl *ctl)
{
    json_auto_t *all =
        th_ctl_call(ctl, "admin.account_export", json_pack("{ss}", "name", ctl->args[0]));

    while (th_get_text(all, "next")) {
        json_auto_t *page = th_ctl_call(
            ctl, "admin.account_export",
            json_pack("{ss ss}", "name", ctl->args[0], "after", th_get_text(all, "next")));
        if (!page)
            return false;
        json_array_extend(json_object_get(all, "results"), json_object_get(page, "results"));
        json_array_extend(json_object_get(all, "chat"), json_object_get(page, "chat"));
        json_object_set(all, "next", json_object_get(page, "next"));
    }
    json_object_del(all, "next");
    return th_ctl_print(ctl, json_incref(all), th_print_json);
}

static void show_deleted(const json_t *result G_GNUC_UNUSED)
{
    puts("deleted the account, with its name and chat");
}

static bool delete_account(th_ctl *ctl)
{
    return th_ctl_print(
        ctl, th_ctl_call(ctl, "admin.account_delete", json_pack("{ss}", "name", ctl->args[0])),
        show_deleted);
}

const th_command th_account_commands[] = {
    {"account list", "", "list the accounts and guests", 0, 0, .run = list},
    {"account add", "NAME", "make an account", 1, 1, .run = set_password, "admin.account_add"},
    {"account password", "NAME", "set a password, and sign the player out", 1, 1,
     .run = set_password, "admin.account_password"},
    {"account admin", "NAME [--off]", "let an account use the admin methods", 1, 1, " off ",
     set_flag, "admin.account_admin"},
    {"account ban", "NAME", "sign a player out, and keep them out", 1, 1, .run = set_flag,
     "admin.account_ban"},
    {"account unban", "NAME", "let them back in", 1, 1, .run = set_flag, "admin.account_ban"},
    {"account moderator", "NAME [--off]", "let an account read reports, redact and mute", 1, 1,
     " off ", set_flag, "admin.account_moderator"},
    {"account bot", "NAME [--off]", "mark an account as a program", 1, 1, " off ", set_flag,
     "admin.account_bot"},
    {"account token", "ID [NAME]", "a token and a link for the player with an outside id", 1, 2,
     .run = give_token},
    {"account mute", "NAME DURATION", "keep a player from chatting", 2, 16, .run = mute},
    {"account unmute", "NAME", "let them chat again", 1, 1, .run = mute},
    {"account show", "NAME", "an account, and its recent sign-ins", 1, 1, .run = show},
    {"account rename", "NAME NEW", "give a player another name", 2, 2, .run = rename_account},
    {"account export", "NAME", "print all that the server has about them", 1, 1,
     .run = export_account},
    {"account delete", "NAME", "delete them, their name and their chat", 1, 1,
     .run = delete_account},
    {0},
};
