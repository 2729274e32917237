#include "protocol/views.h"

#include "base/buffer.h"
#include "game/traits.h"

static const GString no_members = {.str = ""};

void th_views_clear(th_views *views)
{
    if (views->shared) {
        g_string_free(views->shared, TRUE);
        g_string_free(views->own, TRUE);
    }
    th_members_clear(&views->shared_members);
    g_bytes_unref(views->shared_bytes);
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

static bool absorb_shared(th_views *views)
{
    if (!th_game_traits(views->game)->views_may_share_keys || !views->shared->len ||
        !views->own->len)
        return false;
    if (!views->shared_members.list)
        views->shared_members = th_members_of((th_span){views->shared->str, views->shared->len});
    return th_members_absorb(views->own, &views->shared_members);
}

static void draw(th_views *views, int seat, GString *out)
{
    th_game_write_view(views->game, seat, g_string_truncate(out, 0));
    th_names_fill(views->namer, out, 0, TH_JSON_TEXT);
}

uint64_t th_views_draw(th_views *views, int seat)
{
    if (!views->shared) {
        views->shared = g_string_sized_new(500);
        views->own = g_string_sized_new(100);
        draw(views, TH_COMMON_VIEW, views->shared);
        views->shared_hash = hash_members(1, views->shared);
    } else if (seat == views->seat) {
        return views->hash;
    }
    draw(views, seat, views->own);

    bool is_whole = absorb_shared(views);
    views->seat = seat;
    views->common = is_whole ? &no_members : views->shared;
    views->hash = hash_members(is_whole ? 0 : views->shared_hash, views->own);
    return views->hash;
}

void th_views_write_own(const th_views *views, GString *out)
{
    if (views->common->len > 0 && views->own->len > 0)
        g_string_append_c(out, ',');
    g_string_append_c(th_put_bytes(out, views->own->str, views->own->len), '}');
}

void th_shown_view_clear(th_shown_view *shown)
{
    g_clear_pointer(&shown->common, g_bytes_unref);
    g_clear_pointer(&shown->own, g_bytes_unref);
}

void th_views_keep(th_views *views, th_shown_view *shown)
{
    th_shown_view_clear(shown);
    if (!views->common)
        return;
    if (!views->shared_bytes)
        views->shared_bytes = g_bytes_new(views->shared->str, views->shared->len);
    shown->common =
        views->common == views->shared ? g_bytes_ref(views->shared_bytes) : g_bytes_new(NULL, 0);
    shown->own = g_bytes_new(views->own->str, views->own->len);
}
