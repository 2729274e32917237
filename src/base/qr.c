#include "base/qr.h"

#ifdef HAVE_QRENCODE
#include <qrencode.h>

GStrv th_qr_rows(const char *text)
{
    QRcode *code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);
    GStrv rows = code ? g_new0(char *, code->width + 1) : NULL;

    for (int y = 0; code && y < code->width; y++) {
        rows[y] = g_strnfill((gsize)code->width, '0');
        for (int x = 0; x < code->width; x++)
            rows[y][x] = code->data[y * code->width + x] & 1 ? '1' : '0';
    }
    QRcode_free(code);
    return rows;
}
#else
GStrv th_qr_rows(const char *text G_GNUC_UNUSED)
{
    return NULL;
}
#endif
