/* All that some steps of one game add to the store. A worker fills it, with no database at hand,
 * and a back end then writes it. It copies whatever it is given. */
#pragma once

#include "store/records.h"

/* A game has two logs of numbered lines. These numbers are stored. */
typedef enum th_log_kind { TH_INPUTS, TH_EVENTS, TH_LOG_KINDS } th_log_kind;

/* An event's tag. Any other is its audience, as ",1,4,", in which any seat is one search. */
#define TH_TAG_EVERYBODY "*"

typedef struct th_line {
    int64_t number;
    const char *tag, *body;
} th_line;

/* Each returns false to stop, and so then does th_lines_read. */
typedef bool th_each_line(const th_line *line, void *context);
typedef bool th_each_event(int64_t seq, const char *body, bool visible, void *context);

/* Those of a log's lines that come after a number. */
bool th_lines_read(const char *lines, int64_t after, th_each_line *each, void *context);

/* The context for th_event_reader_take, a th_each_line that gives events as a seat sees them. */
typedef struct th_event_reader {
    char mark[16];
    th_each_event *each;
    void *context;
} th_event_reader;

th_event_reader th_event_reader_for(int seat, th_each_event *each, void *context);
th_each_line th_event_reader_take;

typedef enum th_edit_kind {
    TH_EDIT_SNAPSHOT, /* page */
    TH_EDIT_WAYPOINT, /* turn, page; without a body it is an origin, and takes back later turns */
    TH_EDIT_UNDONE,   /* first and last event; on (no earlier turn leads to what follows) */
    TH_EDIT_RESULT, /* body (NULL takes it back), name (its summary, if that is shorter), on (it is
                       rated), showings */
    TH_EDIT_SCRIPT, /* name (its hash), body */
    TH_EDIT_SEAT,   /* seat, player (0 frees the seat), name, on (it counts against the player) */
    TH_EDIT_CLEAR_SEATS, /* no members */
    TH_EDIT_SAVE,        /* save, body */
    TH_EDIT_ENTRY,       /* name, body, on (the game took all of it) */
    TH_EDIT_DELIVERY,    /* name (the webhook's id), at_ms, body */
    TH_EDIT_RECEIPT,     /* first (a process), last (its call), body (the call's result) */
    TH_EDIT_QUOTA,      /* player, last (the most unfinished games that they may have afterwards) */
    TH_EDIT_INVITATION, /* player, on (it is open) */
    TH_EDIT_MENTION,    /* player, name (under which the game's record has them) */
    TH_EDIT_MATCHED,    /* player, at_ms (when they began to seek); a clash if they no longer do */
    TH_EDIT_MAIL, /* player, first (a th_mail_kind), at_ms, last (the least time between two mails),
                     body (NULL takes the news back) */
    TH_EDIT_ABORTED, /* player, at_ms, on (they were the cause) */
    TH_EDIT_LINE, /* first (a th_log_kind), last (the line's number), name (all of it), body (what
                     replaces that) */
    TH_EDIT_WAYPOINT_BODY, /* page */
    TH_EDIT_EDITED,        /* last, as from th_db_get_edited */
    TH_EDIT_UPDATED,       /* player, first (the th_update_kind that the game has had) */
    TH_EDIT_REDACTED,      /* last (the seq of a line, whose reports are closed) */
    TH_EDIT_AUTHOR,        /* player, last (the seq of their line of chat) */
    TH_EDIT_CREATE_KEY,    /* name (the hash of the key with which the game was made) */
} th_edit_kind;

/* A change that only some steps make. */
typedef struct th_edit {
    th_edit_kind kind;
    const char *name, *body, *showings;
    th_page page;
    th_save save;
    int seat; /* negated for the seat's stand-in; 0 for a creator who has lost theirs */
    int64_t player, at_ms, turn, first, last;
    bool on;
} th_edit;

typedef struct th_append {
    int64_t key;
    bool is_new, is_deleted;
    th_record record; /* without an id, only its progress has changed */
    bool has_progress;
    GString *pending;            /* bit n: seat n is awaited and has not finished */
    GString *logs[TH_LOG_KINDS]; /* each line is "NUMBER TAG BODY"; an input's tag is its digest */
    GArray *edits;               /* th_edit, in order; NULL while there are none */
    GStringChunk *texts;         /* theirs */
    size_t size;                 /* the bytes by which it can make the store grow */
} th_append;

th_append *th_append_new(void);
void th_append_free(th_append *append);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_append, th_append_free)

/* Empties it, for another use. */
void th_append_reset(th_append *append, int64_t key);
bool th_append_is_empty(const th_append *append);

/* An append that has a line or a new game must also be given the progress. */
void th_append_input(th_append *append, th_page page);

void th_append_line(th_append *append, th_log_kind kind, th_line line);

/* audience is a GArray of seat numbers, or NULL for everybody. */
void th_append_event(th_append *append, int64_t seq, const GArray *audience, const char *body);
void th_append_record(th_append *append, const th_record *record);
void th_append_progress(th_append *append, const th_progress *progress, const void *pending,
                        size_t size);
void th_append_edit(th_append *append, th_edit edit);
