/* Every version sums iterations, items and time over the threads. They differ in what they then
 * divide by the number of threads. */
#include "formats/gbench_threads.h"

#include "formats/gbench_names.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

typedef enum {
    DIVIDES_TIME,  /* before 1.9.0: wall time, and the CPU time of the whole process */
    DIVIDES_NONE,  /* 1.9.0 to 1.9.4 */
    DIVIDES_RATES, /* from 1.9.5: the time that rates are over */
    ERAS
} era;

/* A release, and how many commits after it `git describe` puts a build. */
#define VERSION(major, minor, patch, commits)                                                      \
    (((((uint64_t)(major)*1000 + (minor)) * 1000 + (patch)) * 1000) + (commits))

static const uint64_t era_starts[ERAS] = {0, VERSION(1, 8, 5, 12), VERSION(1, 9, 4, 84)};
static const uint64_t names_itself_from = VERSION(1, 8, 3, 1);
static const uint64_t tells_aslr_from = VERSION(1, 9, 2, 10);
static const uint64_t last_known = VERSION(1, 9, 999, 999);

/* Room for the clocks to disagree. */
static const double slack = 1.25;

/* 0 if it is no version. */
static uint64_t parse_version(const char *text) {
    const GRegex *pattern = hr_regex(
        "^v?(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})(?:-(\\d{1,3})-g[0-9a-f]+)?(?:-dirty)?\\s*$",
        G_REGEX_RAW);
    g_autoptr(GMatchInfo) match = NULL;
    uint64_t version = 0;
    bool matched = text && g_regex_match(pattern, text, 0, &match);
    for (int group = 1; matched && group <= 4; group++) {
        g_autofree char *digits = g_match_info_fetch(match, group);
        version = version * 1000 + (digits ? g_ascii_strtoull(digits, NULL, 10) : 0);
    }
    return version;
}

bool hr_gbench_is_version(const char *text) {
    return parse_version(text) != 0;
}

static unsigned era_bit(uint64_t version) {
    era found = DIVIDES_RATES;
    while (version < era_starts[found]) {
        found--;
    }
    return 1U << found;
}

/* The library puts its own words last, each after a slash. */
static bool has_word(json_object *row, const char *word) {
    const char *name = hr_json_get_text(row, "run_name");
    const char *found = g_strrstr(name ? name : hr_gbench_row_name(row), word);
    const char *rest = found ? found + strlen(word) : NULL;
    return rest && (*rest == '\0' || *rest == '/' ||
                    (!name && (g_str_equal(rest, "_mean") || g_str_equal(rest, "_median"))));
}

int hr_gbench_row_threads(json_object *row) {
    double threads = hr_json_get_number(row, "threads");
    const char *in_name = g_strrstr(hr_gbench_row_name(row), "/threads:");
    if (isnan(threads) && in_name) {
        threads = g_ascii_strtod(in_name + strlen("/threads:"), NULL);
    }
    return threads >= 1 && threads < INT_MAX ? (int)threads : 1;
}

static double cpu_over_wall_time(json_object *row) {
    return hr_json_get_number(row, "cpu_time") / hr_json_get_number(row, "real_time");
}

/* A thread cannot use more CPU time than passes, unless the time that passed was divided. Pauses
 * and very short runs count the clock's own cost as CPU time, so those prove nothing. */
void hr_gbench_writer_observe(hr_gbench_writer *writer, json_object *row) {
    const char *unit = hr_json_get_text(row, "time_unit");
    double total_ns = hr_json_get_number(row, "real_time") * hr_ns_in_unit(unit ? unit : "ns") *
                      hr_json_get_number(row, "iterations");
    writer->divides_time |= hr_gbench_row_threads(row) > 1 && total_ns > 1e7 &&
                            !json_object_object_get(row, "aggregate_name") &&
                            !has_word(row, "/process_time") && !has_word(row, "/manual_time") &&
                            cpu_over_wall_time(row) > 1.5;
}

/* `library_version` is the tag of whatever repository the library's source lay in, so it counts
 * only if it is a version that could have written this file. */
static unsigned possible_eras(const hr_gbench_writer *writer, json_object *context) {
    bool tells_aslr = json_object_object_get_ex(context, "aslr_enabled", NULL);
    if (!tells_aslr && !json_object_object_get_ex(context, "library_version", NULL)) {
        return 1U << DIVIDES_TIME;
    }
    uint64_t claimed = parse_version(hr_json_get_text(context, "library_version"));
    if (claimed >= (tells_aslr ? tells_aslr_from : names_itself_from) && claimed <= last_known) {
        return era_bit(claimed);
    }
    unsigned later = 1U << DIVIDES_NONE | 1U << DIVIDES_RATES;
    return tells_aslr ? later : 1U << DIVIDES_TIME | (writer->divides_time ? 0 : later);
}

void hr_gbench_writer_settle(hr_gbench_writer *writer, json_object *context,
                             const hr_recording *recording) {
    writer->is_heaprig = hr_json_get_text(context, "heaprig_run") != NULL;
    writer->cpus = recording->has_own_clock ? NAN : hr_json_get_number(context, "num_cpus");
    writer->eras = recording->library_version ? era_bit(parse_version(recording->library_version))
                                              : possible_eras(writer, context);
}

static bool is_by_wall_time(json_object *row) {
    return has_word(row, "/real_time") || has_word(row, "/manual_time");
}

static hr_gbench_factors factors_in(era when, json_object *row) {
    double threads = hr_gbench_row_threads(row);
    /* Each thread reads the whole process's CPU time. */
    double counted = has_word(row, "/process_time") && when != DIVIDES_TIME ? threads : 1;
    double summed = when == DIVIDES_RATES ? 1 : threads;
    double by_wall_time = when == DIVIDES_NONE ? threads : 1;
    return (hr_gbench_factors){.time = when == DIVIDES_TIME ? threads : 1,
                               .cpu_time = 1 / counted,
                               .rate = is_by_wall_time(row) ? by_wall_time : summed * counted};
}

static double agreed(double one, double other) {
    return one == other ? one : NAN;
}

hr_gbench_factors hr_gbench_row_factors(const hr_gbench_writer *writer, json_object *row) {
    int threads = hr_gbench_row_threads(row);
    if (threads == 1 || writer->is_heaprig) {
        return (hr_gbench_factors){1, 1, 1, NULL};
    }
    hr_gbench_factors all = factors_in((era)g_bit_nth_lsf(writer->eras, -1), row);
    for (era when = 0; when < ERAS; when++) {
        if (writer->eras & 1U << when) {
            hr_gbench_factors one = factors_in(when, row);
            all =
                (hr_gbench_factors){agreed(all.time, one.time), agreed(all.cpu_time, one.cpu_time),
                                    agreed(all.rate, one.rate), NULL};
        }
    }
    bool has_rate = json_object_object_get(row, "items_per_second") ||
                    json_object_object_get(row, "bytes_per_second");
    double busy_cpus = threads * cpu_over_wall_time(row) * all.cpu_time / all.time;
    if (threads > writer->cpus && busy_cpus > writer->cpus * slack &&
        !has_word(row, "/manual_time")) {
        all.time = all.rate = NAN;
        all.gap = "the time and rates: there were more threads than CPUs, and the threads did not "
                  "time their wait for one; run it for longer, with --benchmark_min_time";
    } else if (isnan(all.time)) {
        all.gap = "each figure whose meaning for threads differs between versions: the file's "
                  "library_version is not Google Benchmark's own; give --library-version";
    } else if (has_rate && threads > writer->cpus && !is_by_wall_time(row)) {
        all.rate = NAN;
        all.gap = "the rates: they suppose a CPU for each thread, and there were fewer; add "
                  "UseRealTime() to the benchmark";
    } else if (has_rate && isnan(all.rate)) {
        all.gap = "the rates, whose meaning for threads changed in 1.9.5: the file's "
                  "library_version is not Google Benchmark's own; give --library-version";
    }
    return all;
}
