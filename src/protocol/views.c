#include "protocol/views.h"

#include "base/buffer.h"
#include "game/traits.h"

void th_views_clear(th_views *views)
{
    if (views->common) {
        g_string_free(views->common, TRUE);
        g_string_free(views->own, TRUE);
        th_members_clear(&views->common_members);
    }
}

/* Eight bytes at a time. It is never stored, so it need not be th_hash_text. */
static uint64_t hash_members(uint64_t hash, const GString *text)
{
    for (size_t at = 0; at < text->len; at += sizeof hash) {
        uint64_t word = 0;
        if (text->len - at >= sizeof word)
            memcpy(&word, text->str + at, sizeof word);
        else
            memcpy(&word, text->str + at, text->len - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash + 1;
}

static bool absorb_common(th_views *views)
{
    if (!th_game_traits(views->game)->views_may_share_keys || !views->common->len ||
        !views->own->len)
        return false;
    if (!views->common_members.list)
        views->common_members = th_members_of((th_span){views->common->str, views->common->len});
    return th_members_absorb(views->own, &views->common_members);
}

uint64_t th_views_draw(th_views *views, int seat)
{
    if (!views->common) {
        views->common = g_string_sized_new(500);
        views->own = g_string_sized_new(100);
        th_game_write_view(views->game, TH_COMMON_VIEW, views->common);
        views->common_hash = hash_members(1, views->common);
    } else if (seat == views->seat) {
        return views->hash;
    }
    th_game_write_view(views->game, seat, g_string_truncate(views->own, 0));
    views->own_is_whole = absorb_common(views);
    views->seat = seat;
    views->hash = hash_members(views->own_is_whole ? 0 : views->common_hash, views->own);
    return views->hash;
}

void th_views_write_own(const th_views *views, GString *out)
{
    if (views->common->len > 0 && views->own->len > 0)
        g_string_append_c(out, ',');
    g_string_append_c(th_put_bytes(out, views->own->str, views->own->len), '}');
}
