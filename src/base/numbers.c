#include "base/numbers.h"

#include "base/buffer.h"
#include "base/json.h"

int th_compare_ints(const void *first, const void *second)
{
    int a = *(const int *)first;
    int b = *(const int *)second;

    return (a > b) - (a < b);
}

GString *th_put_numbers(GString *out, const int64_t *numbers, size_t count)
{
    char digits[TH_INTEGER_BYTES];

    for (size_t i = 0; i < count; i++)
        g_string_append_c(th_put(out, th_integer_text(numbers[i], digits)), ' ');
    return out;
}

const char *th_read_numbers(const char *text, int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *end;
        if (!g_ascii_isdigit(text[*text == '-']))
            return NULL;
        numbers[i] = g_ascii_strtoll(text, &end, 10);
        if (*end != ' ')
            return NULL;
        text = end + 1;
    }
    return text;
}
