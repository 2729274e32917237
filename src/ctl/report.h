/* What simulate counts of its games, and how it prints that. */
#pragma once

#include "contest/series.h"

typedef struct th_report th_report;

th_report *th_report_new(const th_series *series);
void th_report_free(th_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_report, th_report_free)

void th_report_add(th_report *report, const th_played *game);

/* Once all games have been added. */
json_t *th_report_finish(th_report *report);
void th_report_show(const json_t *report);
