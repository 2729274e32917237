/* Reading a th_mail, which mail and pushes have in common. */
#pragma once

#include "store/mail.h"
#include "store/sql/sql.h"

/* The last of its columns, for a row m that is joined to its game. */
#define TH_GAME_OF_NEWS                                                                            \
    "coalesce(status, -1), turn, deadline_wall, deadline_steady, pending, "                        \
    "(SELECT max(abs(seat)) FROM seats s WHERE s.player = m.player AND s.game = m.game), "         \
    "(SELECT count(*) FROM invitations i WHERE i.player = m.player AND i.game = m.game) "

/* Takes rows. */
void th_sql_pass_news(th_rows *rows, th_each_mail *each, void *context);
