/* What must hold of a preset's seasons in the store. */
#pragma once

#include "store/db.h"

/* NULL, or what is wrong. count is given how many seasons there have been. */
const char *seasons_audit(th_db *db, const char *preset, int *count);
