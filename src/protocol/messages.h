/* JSON-RPC's envelopes: a client's message, and the answers to it. */
#pragma once

#include "base/error.h"

#include <glib.h>

#define TH_PROTOCOL_VERSION 1

/* A request or a batch; or NULL. A limit of 0 is none. */
json_t *th_read_message(const char *text, size_t length, int most_depth, int most_requests,
                        th_error *error);

/* Appends the line that refuses a message which th_read_message did not take. If the message is
 * JSON after all, and only has something that the server cannot hold, its ids are in that. */
void th_write_unread(GString *out, const char *text, size_t length, const th_error *error);

/* Whether an answer can carry it. NULL, for a request without one, is fit. */
bool th_is_fit_id(const json_t *id);

/* Neither ends the line. A NULL id is null, and an empty result is {}. */
void th_write_answer(GString *out, const json_t *id, const GString *result);
void th_write_error(GString *out, const json_t *id, const th_error *error);
