/* What commands read: the config, files and numbers. */
#include "base/random.h"
#include "base/text.h"
#include "config/choices.h"
#include "ctl/ctl.h"
#include "game/game.h"
#include "net/net.h"
#include "rules/catalog.h"
#include "store/store.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool th_ctl_passed(th_check *check)
{
    g_autofree char *report = th_check_report(check);

    fputs(report, stderr);
    return th_check_count(check) == 0;
}

static const char *config_path(const th_ctl *ctl)
{
    return ctl->config ? ctl->config : TH_DEFAULT_CONFIG;
}

char *th_ctl_state_path(th_ctl *ctl, const char *name)
{
    g_autoptr(th_check) check = th_check_new(0);

    if (ctl->server) {
        th_fail(&ctl->error, TH_INVALID_REQUEST,
                "%s reads the database itself, so it must run on the server", ctl->command->name);
        return NULL;
    }
    json_auto_t *server = ctl->state_dir ? NULL : th_config_find_server(config_path(ctl), check);
    if (server) {
        ctl->state_dir = g_strdup(th_get_text(server, "state_dir"));
        ctl->database = g_strdup(th_get_text(server, "database"));
    }
    if (ctl->state_dir)
        return g_build_filename(ctl->state_dir, name, NULL);
    th_ctl_passed(check);
    if (!ctl->config)
        th_fail(&ctl->error, TH_NOT_FOUND, "name the daemon's config with --config FILE");
    return NULL;
}

/* With --state-dir there is no config to say, but the daemon has left a note. */
char *th_ctl_database(th_ctl *ctl)
{
    g_autofree char *note = th_ctl_state_path(ctl, TH_DATABASE_NOTE);
    char *uri;

    if (!note)
        return NULL;
    if (!ctl->database && g_file_get_contents(note, &uri, NULL, NULL))
        return uri;
    return ctl->database ? g_strdup(ctl->database) : th_ctl_state_path(ctl, TH_DATABASE_NAME);
}

bool th_ctl_load_config(th_ctl *ctl)
{
    g_autoptr(th_check) check = th_check_new(g_get_real_time() / 1000);

    if (!ctl->loaded)
        ctl->loaded = th_config_load(config_path(ctl), NULL, &th_builtin_catalog, check);
    return th_ctl_passed(check);
}

static json_t *find_entry(th_ctl *ctl, const char *name)
{
    const th_config *config = th_ctl_load_config(ctl) ? ctl->loaded : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *entry;

    if (!config)
        return NULL;
    for (size_t offset = 0; (entry = th_config_next_game(config, &offset)); json_decref(entry)) {
        if (strcmp(th_get_text(entry, "name"), name) == 0)
            return entry;
        g_ptr_array_add(names, g_strdup(th_get_text(entry, "name")));
    }
    json_object_foreach(config->presets, key, entry) {
        if (strcmp(key, name) == 0)
            return json_incref(entry);
        g_ptr_array_add(names, g_strdup(key));
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *advice = th_word_advice(name, (const char *const *)names->pdata);
    th_fail(&ctl->error, TH_NOT_FOUND, "the config has no game or preset \"%s\"; %s", name, advice);
    return NULL;
}

/* A value is JSON, such as 9 or true, or else text. */
json_t *th_ctl_read_choices(th_ctl *ctl)
{
    json_auto_t *chosen = json_object();

    for (char **choice = ctl->choices; choice && *choice; choice++) {
        g_auto(GStrv) parts = g_strsplit(*choice, "=", 2);
        json_t *value =
            g_strv_length(parts) == 2 ? json_loads(parts[1], JSON_DECODE_ANY, NULL) : NULL;
        if (g_strv_length(parts) != 2 ||
            json_object_set_new(chosen, g_strstrip(parts[0]),
                                value ? value : json_string(g_strstrip(parts[1]))) != 0) {
            th_fail(&ctl->error, TH_INVALID_REQUEST,
                    "--choose takes NAME=VALUE, such as columns=9");
            return NULL;
        }
    }
    return json_incref(chosen);
}

json_t *th_ctl_read_setup(const th_ctl *ctl)
{
    json_t *setup = ctl->setup ? json_loads(ctl->setup, JSON_DECODE_ANY, NULL) : NULL;
    g_autofree char *text = ctl->setup && !setup ? g_utf8_make_valid(ctl->setup, -1) : NULL;

    return text ? json_string(text) : setup;
}

static json_t *find_with_choices(th_ctl *ctl, const char *name)
{
    json_auto_t *entry = find_entry(ctl, name);
    json_auto_t *chosen = entry ? th_ctl_read_choices(ctl) : NULL;

    if (json_object_size(chosen) == 0)
        return chosen ? json_incref(entry) : NULL;

    json_t *varied = th_choices_apply(ctl->loaded->catalog, entry, chosen, g_get_real_time() / 1000,
                                      &ctl->error);
    json_object_set(varied, "choices", json_object_get(entry, "choices"));
    return varied;
}

json_t *th_ctl_find_entry(th_ctl *ctl, const char *name)
{
    json_auto_t *found = find_with_choices(ctl, name);
    json_auto_t *entry = json_copy(found);

    json_object_set_new(entry, "setup", th_ctl_read_setup(ctl));
    return entry && th_entry_check_setup(ctl->loaded->catalog, entry, &ctl->error)
               ? json_incref(entry)
               : NULL;
}

const char *th_ctl_seed(th_ctl *ctl, const json_t *entry, const char *fallback)
{
    const char *seed = ctl->seed ? ctl->seed : th_get_text(entry, "seed");

    if (!seed ||
        (g_utf8_validate(seed, -1, NULL) && th_text_is_plain(seed) && strlen(seed) <= TH_MAX_SEED))
        return seed ? seed : fallback;
    th_fail(&ctl->error, TH_INVALID_REQUEST, "--seed must be a line of at most %d bytes",
            TH_MAX_SEED);
    return NULL;
}

json_t *th_ctl_read_json(th_ctl *ctl, const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    g_autoptr(GString) text = g_string_new(NULL);
    char block[8192];
    json_error_t problem;

    for (size_t length; file && text->len <= TH_MAX_LOCAL_MESSAGE &&
                        (length = fread(block, 1, sizeof block, file)) > 0;)
        g_string_append_len(text, block, (gssize)length);
    const char *failure = !file || ferror(file) ? g_strerror(errno) : NULL;
    if (file && file != stdin)
        fclose(file);
    if (failure || text->len > TH_MAX_LOCAL_MESSAGE) {
        th_fail(&ctl->error, TH_NOT_FOUND, "cannot read %s: %s", path,
                failure ? failure : "it is over 256 MiB");
        return NULL;
    }
    if (!g_utf8_validate_len(text->str, text->len, NULL)) {
        th_fail(&ctl->error, TH_PARSE_ERROR, "%s is not UTF-8 text; save it as UTF-8", path);
        return NULL;
    }
    json_t *value = json_loads(text->str + (g_str_has_prefix(text->str, "\xef\xbb\xbf") ? 3 : 0),
                               JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        th_fail(&ctl->error, TH_PARSE_ERROR, "%s:%d: this is not JSON: %s", path, problem.line,
                problem.text);
    return value;
}

bool th_ctl_number(th_ctl *ctl, const char *what, const char *text, int64_t min, int64_t max,
                   int64_t *value)
{
    gint64 number;

    if (!text)
        return true;
    if (!g_ascii_string_to_signed(text, 10, min, max, &number, NULL))
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "%s must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                       ", not \"%s\"",
                       what, min, max, text);
    *value = number;
    return true;
}

bool th_ctl_read_password(th_ctl *ctl, const char *prompt, bool twice, char *password)
{
    if (isatty(STDIN_FILENO))
        return EVP_read_pw_string(password, TH_PASSWORD_BYTES - 1, prompt, twice) == 0 ||
               th_fail(&ctl->error, TH_CONFLICT, "the password was not typed twice alike");
    if (!fgets(password, TH_PASSWORD_BYTES, stdin))
        return th_fail(&ctl->error, TH_CONFLICT, "give the password as one line on standard input");
    password[strcspn(password, "\r\n")] = '\0';
    return true;
}
