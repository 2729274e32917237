/* Accounts. A password is never an argument, where other users could read it. */
#include "ctl/ctl.h"

#include <string.h>

static void add_account(th_table *table, const json_t *account)
{
    const char *kind = th_get_boolean(account, "guest") ? "guest" : "account";

    th_table_add(table, "%s\t%s\t%s", th_get_text(account, "name"),
                 th_get_boolean(account, "admin") ? "admin" : kind,
                 th_get_boolean(account, "banned") ? "banned" : "");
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
    {0},
};
