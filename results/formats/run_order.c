#include "formats/run_order.h"

#include "model/identity.h"

#include "support/text.h"

#include <sys/stat.h>

typedef enum { AS_GIVEN, BY_MODIFICATION, BY_OWN_DATES } order_rule;

typedef struct {
    int64_t unix_seconds; /* 0 if it has no date */
    const char *path;
} appearance;

struct hr_run_order {
    order_rule rule;
    GHashTable *by_cell; /* a GArray of appearances, by machine and hr_cell_key */
};

hr_run_order *hr_run_order_new(const char *rule, GError **error) {
    static const char *const names[] = {[AS_GIVEN] = "given", [BY_MODIFICATION] = "modified", NULL};
    order_rule chosen = AS_GIVEN;
    while (names[chosen] && g_strcmp0(rule, names[chosen]) != 0) {
        chosen++;
    }
    if (rule && chosen == BY_OWN_DATES) {
        g_autofree char *hint = hr_did_you_mean(rule, names);
        hr_bad_input(error, "--order: unknown order \"%s\"; %s", rule, hint);
        return NULL;
    }
    hr_run_order *order = g_new(hr_run_order, 1);
    *order = (hr_run_order){chosen, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                          (GDestroyNotify)g_array_unref)};
    return order;
}

void hr_run_order_free(hr_run_order *order) {
    g_hash_table_unref(order->by_cell);
    g_free(order);
}

/* The last date in the path, such as 2026-03-01, 20260301 or 2026-03-01T02-30-00. */
static bool date_in_path(const char *path, int64_t *unix_seconds) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^.*(?<![0-9a-f])(20\\d\\d)([-_.]?)(\\d\\d)\\2(\\d\\d)"
                    "(?:[-T_ ](\\d\\d)([-:.]?)(\\d\\d)\\6(\\d\\d))?(?![0-9a-f])",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, path, 0, &match)) {
        return false;
    }
    bool timed = g_match_info_get_match_count(match) > 5;
    g_autofree char *date = g_match_info_expand_references(
        match, timed ? "\\1-\\3-\\4T\\5:\\7:\\8" : "\\1-\\3-\\4", NULL);
    return hr_parse_date(date, unix_seconds);
}

void hr_run_order_date(const hr_run_order *order, hr_recording *recording, const char *const *paths,
                       size_t count) {
    if (order->rule == BY_OWN_DATES && recording->run->started_unix != 0) {
        return;
    }
    recording->run->started_unix = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        int64_t seconds = 0;
        if (order->rule == BY_MODIFICATION && stat(paths[i], &status) == 0) {
            hr_recording_date(recording, status.st_mtime);
        } else if (order->rule == BY_OWN_DATES && date_in_path(paths[i], &seconds)) {
            hr_recording_date(recording, seconds);
        }
    }
}

static bool check_order(const appearance *one, const appearance *other, GError **error) {
    bool dated = one->unix_seconds != 0 && other->unix_seconds != 0;
    if (dated && one->unix_seconds != other->unix_seconds) {
        return true;
    }
    return hr_bad_input(error,
                        "%s and %s share a benchmark, but %s, so their order is unknown; list the "
                        "files oldest first and add --order given (`ls -v` sorts by number), or "
                        "put dates such as 2026-03-01 in their names, or import each with --date",
                        one->path, other->path,
                        dated ? "have the same date" : "do not both have a date that can be read");
}

bool hr_run_order_admit(hr_run_order *order, const hr_recording *recording, const char *path,
                        GError **error) {
    const appearance this = {recording->run->started_unix, path};
    g_autofree char *machine = hr_machine_text(&recording->run->machine);
    for (guint i = 0; order->rule != AS_GIVEN && i < recording->cells->len; i++) {
        const hr_recorded_cell *recorded = recording->cells->pdata[i];
        g_autofree char *cell_key = hr_cell_key(recorded->cell, NULL);
        g_autofree char *conditions = hr_conditions_key(recorded->cell);
        g_autofree char *key = g_strjoin("\n", machine, cell_key, conditions, NULL);
        GArray *earlier = g_hash_table_lookup(order->by_cell, key);
        if (!earlier) {
            earlier = g_array_new(FALSE, FALSE, sizeof(appearance));
            g_hash_table_insert(order->by_cell, g_steal_pointer(&key), earlier);
        }
        for (guint e = 0; e < earlier->len; e++) {
            if (!check_order(&g_array_index(earlier, appearance, e), &this, error)) {
                return false;
            }
        }
        g_array_append_val(earlier, this);
    }
    return true;
}
