/* A socket's bytes in both directions, plain or through TLS.
 *
 * Most connections are quiet, and most writes are taken by the socket at once. So unlike a
 * bufferevent, a stream has buffers only while bytes wait in them, and asks the loop to watch for
 * room only when there is none. */
#pragma once

#include <event2/buffer.h>
#include <event2/event.h>
#include <openssl/ssl.h>
#include <stdbool.h>

typedef enum th_stream_event {
    TH_STREAM_ARRIVED, /* there may be more input */
    TH_STREAM_ENDED,   /* the peer will send no more, and reading has stopped */
    TH_STREAM_DRAINED, /* the output that had to wait has gone */
    TH_STREAM_FAILED,
} th_stream_event;

typedef struct th_stream th_stream;

/* Only the loop calls it. It may free the stream, except at TH_STREAM_ARRIVED. */
typedef void th_stream_handler(void *context, th_stream_event event);

/* Takes the socket. With tls, the caller does the handshake before anything is read or written.
 * NULL if memory ran out, and then the socket is still the caller's. */
th_stream *th_stream_new(struct event_base *base, int socket, SSL_CTX *tls,
                         th_stream_handler *handler, void *context);
void th_stream_free(th_stream *stream);

int th_stream_socket(const th_stream *stream);
SSL *th_stream_tls(const th_stream *stream);

/* At first it does not read. */
void th_stream_set_reading(th_stream *stream, bool on);

/* Has the loop give TH_STREAM_ARRIVED, for input that was left. */
void th_stream_remind(th_stream *stream);

/* What has arrived and has not been taken. It lasts until the handler returns. */
struct evbuffer *th_stream_input(th_stream *stream);

/* Sends at once what it can. Only if some has to wait does TH_STREAM_DRAINED follow. */
void th_stream_write(th_stream *stream, const char *bytes, size_t length);

/* What is added to this now is sent by the loop. TH_STREAM_DRAINED follows, even if nothing is. */
struct evbuffer *th_stream_output(th_stream *stream);
size_t th_stream_unsent(const th_stream *stream);

/* From now on it fails if output waits, and the peer takes none for so long. */
void th_stream_limit_stall(th_stream *stream, int seconds);

/* Tells the peer that nothing more will be sent. */
void th_stream_end_output(th_stream *stream);
