/* How a method describes its parameters, and the check of a request against that. */
#pragma once

#include "base/error.h"

#define TH_MAX_PARAMS 10

typedef enum th_param_type {
    TH_P_TEXT,
    TH_P_INTEGER,
    TH_P_BOOLEAN,
    TH_P_OBJECT,
    TH_P_ANY,
    TH_P_SEATS,
    TH_P_NAMES
} th_param_type;

typedef struct th_param {
    const char *name;
    th_param_type type;
    bool optional;
    int64_t min, max; /* a value, or a text's characters; a max of 0 is none */
} th_param;

/* given may be NULL, and loses the optional parameters that are null. With of_game, the method also
 * has the parameter "game". */
bool th_check_params(const char *method, const th_param params[TH_MAX_PARAMS], bool of_game,
                     json_t *given, th_error *error);

/* The same as OpenRPC's content descriptors, the required ones first. */
json_t *th_describe_params(const th_param params[TH_MAX_PARAMS], bool of_game);
