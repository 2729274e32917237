/* An event's tag is its type's letter and its turn; then "@" and its seat, if it has one; "#" and
 * its spaced seq, likewise; and then "*" for everybody, or seats as in ",1,4,". */
#include "store/lines.h"

#include "base/buffer.h"
#include "base/json.h"

/* Ends text at its first separator, and returns what follows that. */
static char *cut(char *text, char separator)
{
    char *end = strchr(text, separator);

    if (!end)
        return text + strlen(text);
    *end = '\0';
    return end + 1;
}

bool th_lines_read(const char *lines, int64_t after, th_each_line *each, void *context)
{
    g_autofree char *copy = g_strdup(lines);

    for (char *text = copy, *rest; *text; text = rest) {
        rest = cut(text, '\n');
        char *tag = cut(text, ' ');
        th_line line = {g_ascii_strtoll(text, NULL, 10), tag, cut(tag, ' ')};
        if (line.number > after && !each(&line, context))
            return false;
    }
    return true;
}

void th_line_write(GString *log, th_line line)
{
    th_json_append_integer(log, line.number);
    th_put(th_put(th_put(th_put(th_put(log, " "), line.tag), " "), line.body), "\n");
}

void th_line_write_event(GString *log, const th_event_header *header, const GArray *audience,
                         const char *body)
{
    th_json_append_integer(log, header->seq);
    th_json_append_integer(th_put_bytes(log, (char[]){' ', (char)header->type}, 2), header->turn);
    if (header->seat)
        th_json_append_integer(th_put(log, "@"), header->seat);
    if (header->spaced_seq)
        th_json_append_integer(th_put(log, "#"), header->spaced_seq);
    for (guint i = 0; audience && i < audience->len; i++)
        th_json_append_integer(th_put(log, ","), g_array_index(audience, int, i));
    th_put(th_put(th_put(log, audience ? ", " : "* "), body), "\n");
}

th_event_header th_line_header(const th_line *line)
{
    th_event_header header = {line->number, .type = (th_event_type)line->tag[0]};
    char *rest;

    header.turn = g_ascii_strtoll(line->tag + (*line->tag != '\0'), &rest, 10);
    header.seat = *rest == '@' ? (int)g_ascii_strtoll(rest + 1, &rest, 10) : 0;
    header.spaced_seq = *rest == '#' ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
    return header;
}

bool th_line_is_for(const th_line *line, int seat)
{
    char mark[TH_INTEGER_BYTES + 2];

    if (strchr(line->tag, '*'))
        return true;
    g_snprintf(mark, sizeof mark, ",%d,", seat);
    return strstr(line->tag, mark) != NULL;
}
