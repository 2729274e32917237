#include "store/records.h"

th_record th_record_copy(const th_record *record)
{
    th_record copy = *record;

    copy.id = g_strdup(record->id);
    copy.title = g_strdup(record->title);
    copy.ruleset = g_strdup(record->ruleset);
    copy.password = g_strdup(record->password);
    copy.entry = g_strdup(record->entry);
    copy.fault = g_strdup(record->fault);
    copy.invitations = g_strdup(record->invitations);
    copy.creator_name = g_strdup(record->creator_name);
    copy.previous_id = g_strdup(record->previous_id);
    copy.players = g_strdup(record->players);
    copy.result = g_strdup(record->result);
    copy.showings = g_strdup(record->showings);
    return copy;
}

void th_record_clear(th_record *record)
{
    g_free(record->id);
    g_free(record->title);
    g_free(record->ruleset);
    g_free(record->password);
    g_free(record->entry);
    g_free(record->fault);
    g_free(record->invitations);
    g_free(record->creator_name);
    g_free(record->previous_id);
    g_free(record->players);
    g_free(record->result);
    g_free(record->showings);
    *record = (th_record){0};
}

void th_player_clear(th_player *player)
{
    g_free(player->name);
    g_free(player->password);
    g_free(player->email);
    g_free(player->unsubscribe);
    *player = (th_player){0};
}
