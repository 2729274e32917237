/* Reads a libconfig file into JSON, and tells a th_check where each setting was written. */
#pragma once

#include <turnhost/settings.h>

/* These count a file together with all that it includes. */
#define TH_MAX_CONFIG_BYTES (32 << 20)
#define TH_MAX_CONFIG_FILES 10000
#define TH_MAX_INCLUDE_DEPTH 10
#define TH_MAX_CONFIG_DEPTH 32
#define TH_MAX_GROUP_KEYS 1000

/* The file's settings as an object, located below check's current path; or NULL. */
json_t *th_config_file_read(const char *path, th_check *check);
