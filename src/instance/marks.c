#include "instance/marks.h"

#include "base/buffer.h"
#include "base/numbers.h"

enum { KEY, PLAYER, WATCHER, ACTIONS, PATCHES, SEQ, TURN, INPUTS, DEADLINE, STATUS, NUMBERS };

void th_mark_write(GString *out, th_mark mark, const th_follow *follow)
{
    const th_position *told = &follow->told;
    int64_t numbers[NUMBERS] = {
        follow->key, follow->player, follow->watcher, follow->wants.actions, follow->wants.patches,
        told->seq,   told->turn,     told->inputs,    told->deadline_ms,     told->status};

    th_put_numbers(g_string_append_c(out, (char)mark), numbers, NUMBERS);
    g_string_append_c(th_put(out, told->id), '\n');
}

bool th_mark_read(const char *line, th_follow *follow)
{
    int64_t n[NUMBERS];
    const char *id = *line && strchr("+@-!", *line) ? th_read_numbers(line + 1, n, NUMBERS) : NULL;

    if (!id)
        return false;
    *follow = (th_follow){n[KEY],
                          n[PLAYER],
                          n[WATCHER],
                          {n[ACTIONS] != 0, n[PATCHES] != 0},
                          {n[SEQ], n[TURN], n[INPUTS], n[DEADLINE], n[STATUS]}};
    memcpy(follow->told.id, id, MIN(strcspn(id, "\n"), TH_MAX_ID));
    return follow->key > 0 && follow->player >= 0 &&
           (!*follow->told.id || th_is_id(follow->told.id));
}
