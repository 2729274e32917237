#pragma once

#include "base/error.h"

#include <sqlite3.h>

/* Checks that the database is ours, and that it has the newest format or may be brought to it. */
bool th_schema_prepare(sqlite3 *db, bool may_migrate, th_error *error);
