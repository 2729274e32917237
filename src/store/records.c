#include "store/records.h"

#include "store/sql/tables.h"

th_record th_record_copy(const th_record *record)
{
    th_record copy = *record;

    th_row_duplicate(th_game_columns, &copy);
    copy.previous_id = g_strdup(record->previous_id);
    return copy;
}

void th_record_clear(th_record *record)
{
    if (record->id)
        th_row_free(th_game_columns, record);
    g_free(record->previous_id);
    *record = (th_record){0};
}

void th_player_clear(th_player *player)
{
    th_row_free(th_player_columns, player);
    *player = (th_player){0};
}
