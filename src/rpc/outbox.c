#include "rpc/outbox.h"

#include "base/json.h"

/* A buffer that has grown past this is given back when it is empty. */
#define KEPT_BYTES 2048

#define UNAVAILABLE                                                                                \
    ",\"error\":{\"code\":10,\"message\":\"The server cannot write to its disk just now; try "     \
    "again shortly.\",\"data\":{\"reason\":\"unavailable\"}}}"

static void draft_init(th_draft *draft)
{
    *draft = (th_draft){g_string_new(NULL), g_string_new(NULL)};
}

static void draft_clear(th_draft *draft)
{
    g_string_free(draft->text, TRUE);
    g_string_free(draft->fallback, TRUE);
}

static GString *emptied(GString *text)
{
    if (text->allocated_len <= KEPT_BYTES)
        return g_string_truncate(text, 0);
    g_string_free(text, TRUE);
    return g_string_new(NULL);
}

static void draft_empty(th_draft *draft)
{
    *draft = (th_draft){emptied(draft->text), emptied(draft->fallback)};
}

static void draft_add(th_draft *draft, const char *text)
{
    g_string_append(draft->text, text);
    g_string_append(draft->fallback, text);
}

static void draft_move(th_draft *to, th_draft *from)
{
    g_string_append_len(to->text, from->text->str, (gssize)from->text->len);
    g_string_append_len(to->fallback, from->fallback->str, (gssize)from->fallback->len);
    draft_empty(from);
}

/* For a batch that spans passes: whichever version is true now is so for good. */
static void draft_settle(th_draft *draft, bool committed)
{
    if (committed)
        g_string_assign(draft->fallback, draft->text->str);
    else
        g_string_assign(draft->text, draft->fallback->str);
}

th_outbox *th_outbox_new(void)
{
    th_outbox *outbox = g_new0(th_outbox, 1);

    outbox->ready.text = g_string_new(NULL);
    outbox->ready_fallback = g_string_new(NULL);
    draft_init(&outbox->answers);
    draft_init(&outbox->notes);
    return outbox;
}

void th_outbox_free(th_outbox *outbox)
{
    th_letter_clear(&outbox->ready);
    g_string_free(outbox->ready_fallback, TRUE);
    draft_clear(&outbox->answers);
    draft_clear(&outbox->notes);
    g_free(outbox);
}

void th_outbox_begin(th_outbox *outbox)
{
    outbox->in_message = true;
}

void th_outbox_end(th_outbox *outbox, bool batch)
{
    th_draft ready = {outbox->ready.text, outbox->ready_fallback};

    if (outbox->answers.text->len > 0) {
        draft_add(&ready, batch ? "[" : "");
        draft_move(&ready, &outbox->answers);
        draft_add(&ready, batch ? "]\n" : "\n");
    }
    draft_move(&ready, &outbox->notes);
    outbox->in_message = false;
}

static GString *write_head(GString *out, const char *id)
{
    return g_string_append(g_string_append(out, "{\"jsonrpc\":\"2.0\",\"id\":"), id);
}

static GString *begin_answer(th_outbox *outbox, const char *id)
{
    draft_add(&outbox->answers, outbox->answers.text->len > 0 ? "," : "");
    g_string_append(write_head(outbox->answers.fallback, id), UNAVAILABLE);
    return outbox->answers.text;
}

void th_outbox_answer(th_outbox *outbox, const char *id, const GString *result)
{
    GString *out = g_string_append(write_head(begin_answer(outbox, id), id), ",\"result\":");

    g_string_append(out, result->len > 0 ? result->str : "{}");
    g_string_append_c(out, '}');
}

void th_write_error(GString *out, const char *id, const th_error *error)
{
    json_t *data = json_pack("{ss}", "reason", th_reason_word(error->reason));
    json_auto_t *body =
        json_pack("{si ss so}", "code", error->reason, "message", error->message, "data", data);

    if (error->reason == TH_STALE_TURN || error->reason == TH_RATE_LIMITED)
        json_object_set_new(data, error->reason == TH_STALE_TURN ? "turn" : "retry_after_ms",
                            json_integer(error->detail));
    th_json_append(g_string_append(write_head(out, id), ",\"error\":"), body);
    g_string_append_c(out, '}');
}

void th_outbox_refuse(th_outbox *outbox, const char *id, const th_error *error)
{
    th_write_error(begin_answer(outbox, id), id, error);
}

GString *th_outbox_notes(th_outbox *outbox)
{
    return outbox->in_message ? outbox->notes.text : outbox->ready.text;
}

void th_outbox_share(th_outbox *outbox, GBytes *passage)
{
    if (outbox->in_message)
        g_string_append_len(outbox->notes.text, g_bytes_get_data(passage, NULL),
                            (gssize)g_bytes_get_size(passage));
    else
        th_letter_add_passage(&outbox->ready, passage);
}

th_letter *th_outbox_settle(th_outbox *outbox, bool committed)
{
    if (outbox->in_message) {
        draft_settle(&outbox->answers, committed);
        draft_settle(&outbox->notes, committed);
    }
    if (!committed) {
        g_string_assign(outbox->ready.text, outbox->ready_fallback->str);
        th_letter_drop_passages(&outbox->ready);
    }
    return &outbox->ready;
}

void th_outbox_sent(th_outbox *outbox)
{
    outbox->ready.text = emptied(outbox->ready.text);
    outbox->ready_fallback = emptied(outbox->ready_fallback);
    th_letter_drop_passages(&outbox->ready);
}

bool th_outbox_has_answers(const th_outbox *outbox)
{
    return outbox->ready_fallback->len > 0;
}
