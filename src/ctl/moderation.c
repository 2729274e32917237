/* Reports, and banned addresses. */
#include "ctl/ctl.h"

static void show_reports(const json_t *result)
{
    th_table *table = th_table_new();
    size_t index;
    json_t *report;

    th_table_add(table, "REPORT\tGAME\tSEQ\tBY\tREASON\tLINE");
    json_array_foreach(json_object_get(result, "reports"), index, report) {
        const json_t *line = json_object_get(report, "line");
        const char *by = th_get_text(report, "by");
        const char *author = th_get_text(report, "author");
        const char *reason = th_get_text(report, "reason");
        th_table_add(table, "%" G_GINT64_FORMAT "\t%s\t%" G_GINT64_FORMAT "\t%s\t%s\t%s%s: %s",
                     th_get_integer(report, "report"), th_get_text(report, "game"),
                     th_get_integer(line, "seq"), by ? by : "-", reason ? reason : "-",
                     author ? author : "-", json_object_get(line, "to") ? " (privately)" : "",
                     th_get_text(line, "text"));
    }
    th_table_print(table);
}

static bool reports(th_ctl *ctl)
{
    return th_ctl_print(ctl, th_ctl_call_pages(ctl, "moderation.reports", json_object(), "reports"),
                        show_reports);
}

static void show_done(const json_t *result G_GNUC_UNUSED)
{
    puts("done");
}

static bool dismiss(th_ctl *ctl)
{
    int64_t id = 0;

    return th_ctl_number(ctl, "the report", ctl->args[0], 1, TH_MAX_EXACT, &id) &&
           th_ctl_print(
               ctl,
               th_ctl_call(ctl, "moderation.dismiss", json_pack("{sI}", "report", (json_int_t)id)),
               show_done);
}

static bool redact(th_ctl *ctl)
{
    int64_t seq = 0;

    return th_ctl_number(ctl, "the seq", ctl->args[1], 1, TH_MAX_EXACT, &seq) &&
           th_ctl_print(
               ctl,
               th_ctl_call(ctl, "moderation.redact",
                           json_pack("{ss sI}", "game", ctl->args[0], "seq", (json_int_t)seq)),
               show_done);
}

static void show_addresses(const json_t *result)
{
    const json_t *addresses = json_object_get(result, "addresses");

    puts(json_array_size(addresses) ? "BANNED" : "no address is banned");
    for (size_t i = 0; i < json_array_size(addresses); i++)
        puts(json_string_value(json_array_get(addresses, i)));
}

static bool addresses(th_ctl *ctl)
{
    json_t *params = ctl->args[0] ? json_pack("{ss sb}", "address", ctl->args[0], "on",
                                              g_str_equal(ctl->command->name, "address ban"))
                                  : json_object();

    return th_ctl_print(ctl, th_ctl_call(ctl, ctl->command->method, params), show_addresses);
}

const th_command th_moderation_commands[] = {
    {"reports", "", "list the lines that players have reported", 0, 0, .run = reports},
    {"dismiss", "REPORT", "close a report, and leave its line", 1, 1, .run = dismiss},
    {"redact", "GAME SEQ", "empty a line of chat, for good", 2, 2, .run = redact},
    {"address list", "", "list the banned addresses", 0, 0, .run = addresses, "admin.address_bans"},
    {"address ban", "ADDRESS", "let nobody sign in from an address or network", 1, 1,
     .run = addresses, "admin.address_ban"},
    {"address unban", "ADDRESS", "lift that", 1, 1, .run = addresses, "admin.address_ban"},
    {0},
};
