/* Keeping a game's seats for players, and freeing them. */
#include "ctl/ctl.h"

static void show_invited(const json_t *result)
{
    if (th_get_text(result, "code"))
        printf("Send this link, after the server's URL: #/join/%s/%s\n",
               th_get_text(result, "game"), th_get_text(result, "code"));
    else
        printf("%s keeps a seat for %s\n", th_get_text(result, "game"),
               th_get_text(result, "player"));
}

static void show_uninvited(const json_t *result)
{
    printf("that seat of %s is free for anybody\n", th_get_text(result, "game"));
}

static json_t *call(th_ctl *ctl)
{
    return th_ctl_call(
        ctl, ctl->command->method,
        json_pack("{ss ss* ss*}", "game", ctl->args[0], "player", ctl->args[1], "code", ctl->code));
}

static bool invite(th_ctl *ctl)
{
    return th_ctl_print(ctl, call(ctl), show_invited);
}

static bool uninvite(th_ctl *ctl)
{
    return th_ctl_print(ctl, call(ctl), show_uninvited);
}

const th_command th_invitation_commands[] = {
    {"invite", "GAME [PLAYER]", "keep a seat for a player, or for a new code", 1, 2, .run = invite,
     "admin.invite"},
    {"uninvite", "GAME [PLAYER | --code CODE]", "free a seat that is kept", 1, 2, " code ",
     uninvite, "admin.uninvite"},
    {0},
};
