/* The bank timer within one turn, for an engine that can say which seats have changed. An answer
 * then costs O(log seats), where the timer's own decide reads and writes every seat. */
#pragma once

#include "timer/timers.h"

typedef struct th_bank th_bank;

/* From the turn's memory, which is then out of date until th_bank_write. */
th_bank *th_bank_new(const th_turn *turn);
void th_bank_free(th_bank *bank);
void th_bank_write(const th_bank *bank, json_t *memory, json_t *lasting);

/* The seat may have begun or ceased to be waited for. */
void th_bank_mark(th_bank *bank, int seat);

/* As the timer's own functions, but not for a turn that is ending. */
th_deadline th_bank_decide(th_bank *bank, const th_turn *turn);
int64_t th_bank_left_ms(const th_bank *bank, int seat, int64_t elapsed_ms);

/* Changes what a seat has left in the timer's lasting memory, while there is no th_bank of it. */
void th_bank_add(const json_t *given, json_t *lasting, int seat, int64_t ms);
