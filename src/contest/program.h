/* Somebody's own bot, as a process that is told of each turn in a line, and answers in one. */
#pragma once

#include "base/error.h"

#include <glib.h>
#include <jansson.h>

typedef struct th_program th_program;

/* The shell runs the command once there is something to tell it, and again after each fault. */
th_program *th_program_new(const char *command, int64_t patience_ms);
void th_program_free(th_program *program);

/* Each takes a line without its end. They fail if the program has ended, has kept us waiting, or
 * has answered with no JSON object. The message says what it did, as in "has exited". */
bool th_program_tell(th_program *program, GString *line, th_error *error);
json_t *th_program_ask(th_program *program, GString *line, th_error *error);

/* Ends the process, with all that it has started. */
void th_program_kill(th_program *program);
