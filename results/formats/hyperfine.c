#include "formats/hyperfine.h"

#include "support/file.h"
#include "support/text.h"

enum { SAMPLE_BYTES = 1024 };
static const double ns_in_second = 1e9;

typedef struct {
    const char *source;
    hr_recording *recording;
    GHashTable *seen; /* the hr_recorded_cell of this file */
} reader;

bool hr_is_hyperfine(const char *text) {
    return hr_matches("\"results\"\\s*:", text, G_REGEX_RAW) &&
           !hr_matches("\"benchmarks\"\\s*:", text, G_REGEX_RAW);
}

/* A command that one file times twice is two cells. */
static hr_recorded_cell *find_cell(const reader *from, const char *command, json_object *result) {
    g_auto(hr_pairs) axes = {0};
    hr_json_to_pairs(json_object_object_get(result, "parameters"), &axes);
    hr_recorded_cell *recorded = hr_recording_cell(from->recording, command, &axes);
    for (unsigned copy = 2; !g_hash_table_add(from->seen, recorded); copy++) {
        g_autofree char *name = g_strdup_printf("%s #%u", command, copy);
        recorded = hr_recording_cell(from->recording, name, &axes);
    }
    recorded->operation = HR_RUN_OF_A_COMMAND;
    return recorded;
}

/* With --ignore-failure the file holds the times of runs that did not do their work. */
static void check_statuses(const reader *from, json_object *statuses, hr_cell *cell) {
    g_auto(GStrv) allowed = g_strsplit_set(from->recording->exit_statuses ?: "0", ", ", -1);
    for (size_t i = 0; i < hr_json_length(statuses) && cell->status == HR_CELL_OK; i++) {
        double number = hr_json_to_number(json_object_array_get_idx(statuses, i));
        g_autofree char *status = isnan(number) ? NULL : hr_format_number(number);
        if (!status || !g_strv_contains((const char *const *)allowed, status)) {
            cell->status = HR_CELL_FAILED;
            cell->message = status ? g_strdup_printf("exited with status %s", status)
                                   : g_strdup("killed by a signal");
            g_ptr_array_add(
                from->recording->notes,
                g_strdup_printf("%s: %s, so it has no figures%s", cell->benchmark, cell->message,
                                status ? "; if that is right, give --exit-statuses" : ""));
        }
    }
}

static bool read_result(json_object *result, size_t index, void *data, GError **error) {
    const reader *from = data;
    const char *command = hr_json_get_text(result, "command");
    json_object *times = json_object_object_get(result, "times");
    size_t count = hr_json_length(times);
    if (!command || !*command || !count) {
        return hr_bad_input(error,
                            "%s: entry %zu of \"results\" lacks \"command\" or \"times\"; write "
                            "the file with hyperfine's --export-json",
                            from->source, index + 1);
    }
    if (!hr_check_memory(count * SAMPLE_BYTES, from->source, error)) {
        return false;
    }
    hr_recorded_cell *recorded = find_cell(from, command, result);
    check_statuses(from, json_object_object_get(result, "exit_codes"), recorded->cell);
    recorded->cell->operations = 1;
    for (size_t i = 0; i < count; i++) {
        double ns = hr_json_to_number(json_object_array_get_idx(times, i)) * ns_in_second;
        if (!isfinite(ns) || ns < 0) {
            return hr_bad_input(error, "%s: %s: time %zu is not a number of seconds", from->source,
                                command, i + 1);
        }
        hr_sample *sample = hr_recorded_cell_add_sample(recorded);
        hr_sample_set(sample, HR_METRIC(time), ns);
        /* It is a mean, which in every sample would pass for an exact figure. */
        double cpu = hr_json_get_number(result, "user") + hr_json_get_number(result, "system");
        hr_sample_set(sample, HR_METRIC(cpu_time), i == 0 && cpu >= 0 ? cpu * ns_in_second : NAN);
    }
    return true;
}

bool hr_hyperfine_read(const char *text, size_t length, const char *source, hr_recording *recording,
                       GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    reader from = {source, recording, seen};
    g_autoptr(json_object) document =
        hr_json_parse_each(text, length, source, "results", read_result, &from, error);
    return document != NULL;
}
