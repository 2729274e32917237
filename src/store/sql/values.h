/* Turns a statement's arguments into th_value, by their C types. Any other type does not compile.
 */
#pragma once

#include "store/backend.h"

#include <string.h>

static inline th_value th_number_value(int64_t number)
{
    return (th_value){TH_SQL_NUMBER, .number = number};
}

static inline th_value th_flag_value(bool flag)
{
    return (th_value){TH_SQL_FLAG, .number = flag};
}

static inline th_value th_text_value(const char *text)
{
    return (th_value){TH_SQL_TEXT, !text, .bytes = text, .size = text ? strlen(text) : 0};
}

static inline th_value th_same_value(th_value value)
{
    return value;
}

#define TH_VALUE(x)                                                                                \
    _Generic((x), bool: th_flag_value, int: th_number_value, unsigned: th_number_value, long: th_number_value, long long: th_number_value, char *: th_text_value, const char *: th_text_value, th_value: th_same_value)(x)

#define TH_VALUES_1(a) TH_VALUE(a)
#define TH_VALUES_2(a, ...) TH_VALUE(a), TH_VALUES_1(__VA_ARGS__)
#define TH_VALUES_3(a, ...) TH_VALUE(a), TH_VALUES_2(__VA_ARGS__)
#define TH_VALUES_4(a, ...) TH_VALUE(a), TH_VALUES_3(__VA_ARGS__)
#define TH_VALUES_5(a, ...) TH_VALUE(a), TH_VALUES_4(__VA_ARGS__)
#define TH_VALUES_6(a, ...) TH_VALUE(a), TH_VALUES_5(__VA_ARGS__)
#define TH_VALUES_7(a, ...) TH_VALUE(a), TH_VALUES_6(__VA_ARGS__)
#define TH_VALUES_8(a, ...) TH_VALUE(a), TH_VALUES_7(__VA_ARGS__)
#define TH_VALUES_9(a, ...) TH_VALUE(a), TH_VALUES_8(__VA_ARGS__)
#define TH_VALUES_10(a, ...) TH_VALUE(a), TH_VALUES_9(__VA_ARGS__)
#define TH_VALUES_11(a, ...) TH_VALUE(a), TH_VALUES_10(__VA_ARGS__)
#define TH_VALUES_12(a, ...) TH_VALUE(a), TH_VALUES_11(__VA_ARGS__)

#define TH_BARE(count, sql) sql, NULL, 0
#define TH_BOUND(count, sql, ...) sql, (const th_value[]){TH_VALUES_##count(__VA_ARGS__)}, count
#define TH_COUNT(sql, a, b, c, d, e, f, g, h, i, j, k, l, chosen, ...) chosen
#define TH_EXPAND(macro, ...) macro(__VA_ARGS__)

/* The SQL, an array of values, and their number. */
#define TH_STATEMENT(...)                                                                          \
    TH_EXPAND(TH_COUNT(__VA_ARGS__, TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND,    \
                       TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND, TH_BOUND, TH_BARE, 0),    \
              TH_COUNT(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0), __VA_ARGS__)
