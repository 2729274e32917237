#include "config/edition.h"

#include "base/text.h"

json_t *th_edition_defaults(int edition, json_t *entry)
{
    json_t *defaults = edition < 2
                           ? json_object()
                           : json_pack("{sb sb ss sb ss}", "hosted", false, "forfeit", true,
                                       "on_away", "bot", "play_on", true, "abandon_after", "4w");
    const char *key;
    json_t *value;

    json_object_foreach(entry, key, value) {
        const char *own;
        json_t *unused;
        void *next;
        if (th_same_word(key, "seats") && json_integer_value(value) == 1)
            json_object_del(defaults, "hosted");
        if (th_same_word(key, "rated") && json_is_true(value) &&
            json_object_get(defaults, "on_away"))
            json_object_set_new(defaults, "on_away", json_string("resign"));
        json_object_foreach_safe(defaults, next, own, unused) {
            if (th_same_word(key, own))
                json_object_del(defaults, own);
        }
    }
    return defaults;
}

char *th_edition_advice(int edition)
{
    if (edition == TH_NEWEST_EDITION)
        return NULL;
    return g_strdup(
        "this config has edition 1, which suits friends. With \"edition = 2;\" at its top, games "
        "get defaults for strangers: hosted = false unless there is one seat, forfeit = true, "
        "on_away = \"bot\", play_on = true and abandon_after = \"4w\"");
}
