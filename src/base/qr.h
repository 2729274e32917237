/* QR codes. */
#pragma once

#include <glib.h>

/* The rows of its modules, with 1 for dark and 0 for light, and no margin. NULL for a text that is
 * too long, or without libqrencode. */
GStrv th_qr_rows(const char *text);
