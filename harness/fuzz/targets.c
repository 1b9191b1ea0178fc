#include "targets.h"

#include "experiment/matrix.h"
#include "explain/explain.h"
#include "formats/gbench.h"
#include "formats/jmh.h"
#include "history/history.h"
#include "meters/jvm_log.h"
#include "plan/catalog.h"
#include "process/mailbox.h"
#include "store/store.h"
#include "support/quantity.h"

#include <heaprig/ergonomics.h>
#include <heaprig/layout.h>
#include <math.h>
#include <stdio.h>

static void write_file(const char *path, const char *text, size_t length) {
    FILE *file = fopen(path, "we");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(text, 1, length, file), ==, length);
    fclose(file);
}

/* The path of a file in memory that holds the input. On a disk, each run would wait for a write. */
static const char *input_file(const char *text, size_t length) {
    static hr_mailbox input;
    const char *path = hr_mailbox_path(&input);
    write_file(path, text, length);
    return path;
}

/* A parser gives a result or an error that starts with `place`, and never both. Clears it. */
static bool accepted(bool result, GError **error, const char *place) {
    g_assert_true(result == (*error == NULL));
    if (*error && !g_str_has_prefix((*error)->message, place)) {
        g_error("the message does not start with %s: %s", place, (*error)->message);
    }
    g_clear_error(error);
    return result;
}

static void check_quantity(const char *text, size_t length G_GNUC_UNUSED) {
    static const struct {
        bool (*parse)(const char *, uint64_t *, GError **);
        const char *unit;
    } whole[] = {{hr_parse_millicores, "m"}, {hr_parse_bytes, ""}, {hr_parse_duration, "ns"}};
    static bool (*const real[])(const char *, double *, GError **) = {
        hr_parse_exact_duration, hr_parse_percentage, hr_parse_multiple};
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++) {
        uint64_t value = 0;
        uint64_t again = 0;
        if (accepted(whole[i].parse(text, &value, &error), &error, "")) {
            g_autofree char *plain =
                g_strdup_printf("%" G_GUINT64_FORMAT "%s", value, whole[i].unit);
            g_assert_true(whole[i].parse(plain, &again, NULL));
            g_assert_cmpuint(again, ==, value);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(real); i++) {
        double value = NAN;
        if (accepted(real[i](text, &value, &error), &error, "")) {
            g_assert_true(isfinite(value) && value >= 0);
        }
    }
}

static void check_fields(const hr_layout *layout, hr_layout_mode mode) {
    const hr_geometry *geometry = hr_layout_geometry(mode);
    g_assert_cmpuint(layout->size % geometry->alignment, ==, 0);
    g_autofree bool *taken = g_new0(bool, layout->size);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        uint32_t offset = layout->fields[i].offset;
        uint32_t bytes = hr_kind_bytes(layout->fields[i].kind, mode);
        g_assert_true(offset >= geometry->header_bytes && offset + bytes <= layout->size);
        g_assert_cmpuint(offset % bytes, ==, 0);
        for (uint32_t byte = offset; byte < offset + bytes; byte++) {
            g_assert_false(taken[byte]);
            taken[byte] = true;
        }
    }
}

static void check_layout(const char *text, size_t length) {
    hr_layout_rules rules = {(hr_layout_mode)(length % HR_LAYOUT_COUNT),
                             (hr_layout_jdk)(length % 2)};
    hr_layout layout;
    if (hr_layout_compute(text, rules, &layout) == HR_OK) {
        check_fields(&layout, rules.mode);
        hr_layout_free(&layout);
    }
    hr_kind element;
    uint32_t count;
    if (hr_layout_parse_array(text, &element, &count) == HR_OK) {
        g_assert_true(element < HR_KIND_COUNT && count <= HR_LAYOUT_MAX_ARRAY_LENGTH);
    }
}

static void check_ergonomics(const hr_container *container, const hr_ergonomics_options *options) {
    hr_container hosted = *container;
    hosted.host_cpus = hosted.affinity_cpus = 8;
    hosted.host_memory_bytes = UINT64_C(16) << 30;
    hr_ergonomics chosen;
    hr_ergonomics_compute(&hosted, options, &chosen);
    g_assert_true(chosen.processors >= 1 && chosen.io_workers >= 1);
    g_assert_true(chosen.processors <= 8 || options->active_processors > 0);
    g_assert_cmpuint(chosen.usable_heap, <=, chosen.max_heap);
}

/* The input is these files, with a line of "--" between them. */
static void check_cgroup(const char *text, size_t length G_GNUC_UNUSED) {
    static const char *const files[] = {
        "proc/self/cgroup",     "proc/self/mountinfo",      "c/a/cpu.max",
        "c/a/cpu.weight",       "c/a/memory.max",           "c/a/cpu.shares",
        "c/a/cpu.cfs_quota_us", "c/a/cpu.cfs_period_us",    "c/cpu.max",
        "c/memory.max",         "c/a/memory.limit_in_bytes"};
    g_mkdir_with_parents("proc/self", 0700);
    g_mkdir_with_parents("c/a", 0700);
    g_auto(GStrv) parts = g_strsplit(text, "--\n", G_N_ELEMENTS(files));
    for (size_t i = 0, count = g_strv_length(parts); i < G_N_ELEMENTS(files); i++) {
        const char *part = i < count ? parts[i] : "";
        write_file(files[i], part, strlen(part));
    }
    hr_cgroup_locations groups;
    hr_cgroup_locate(".", &groups);
    for (size_t role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        const hr_cgroup_location *group = &groups.of[role];
        g_assert_true(!group->version || group->mount_length <= strlen(group->directory));
    }
    hr_container container = {0};
    hr_container_read_limits(&groups, &container);
    g_assert_true((container.cpu_quota_us == 0) == (container.cpu_period_us == 0));
    check_ergonomics(&container, &(hr_ergonomics_options){.cpu_policy = HR_CPU_POLICY_JDK11});
}

static void check_jvm_log(const char *text, size_t length G_GNUC_UNUSED) {
    static const char *const shares[] = {"paused_share", "mmu_1ms", "mmu_10ms"};
    hr_time_span measured = {1000000000, 1100000000};
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    hr_jvm_log_parse(text, measured, 2, sample);
    g_assert_false(hr_sample_get(sample, HR_METRIC(pause_max)) > 1e8);
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        double share = hr_sample_get(sample, hr_metric_find(shares[i]));
        g_assert_false(share < 0 || share > 1);
    }
}

/* Every program stands as a command, so nothing is run. */
static void check_experiment(const char *text, size_t length) {
    const char *path = input_file(text, length);
    GError *error = NULL;
    g_autoptr(hr_experiment) experiment = hr_experiment_load(path, NULL, &error);
    if (!accepted(experiment, &error, path)) {
        return;
    }
    g_autoptr(GPtrArray) benchmarks = hr_workloads_new();
    for (guint i = 0; i < experiment->programs->len; i++) {
        hr_program *program = &g_array_index(experiment->programs, hr_program, i);
        program->kind = "command";
        hr_catalog_add_program(benchmarks, program, NULL, &(hr_site){0}, NULL);
    }
    accepted(hr_matrix_check(experiment, benchmarks, &error), &error, path);
    g_autoptr(GPtrArray) cells = hr_matrix_expand(experiment, benchmarks, &error);
    accepted(cells, &error, path);
}

static void check_manifest(const char *text, size_t length) {
    const char *path = input_file(text, length);
    GError *error = NULL;
    g_autofree char *table = hr_explain(path, &(hr_explain_settings){0}, HR_FORMAT_JSON, &error);
    accepted(table, &error, path);
}

static void check_recording(const hr_recording *recording) {
    for (guint i = 0; i < recording->cells->len; i++) {
        const hr_recorded_cell *recorded = recording->cells->pdata[i];
        for (guint j = 0; j < recorded->samples->len; j++) {
            const hr_sample *sample = recorded->samples->pdata[j];
            for (guint k = 0; k < sample->readings->len; k++) {
                g_assert_true(isfinite(g_array_index(sample->readings, hr_reading, k).value));
            }
        }
        hr_cell_summarise(recorded->cell, recorded->samples);
    }
}

static void check_gbench(const char *text, size_t length) {
    GError *error = NULL;
    g_autoptr(hr_recording) recording = hr_recording_new();
    if (accepted(hr_gbench_read(text, length, "input", recording, &error), &error, "input:")) {
        check_recording(recording);
    }
}

static void check_jmh(const char *text, size_t length) {
    GError *error = NULL;
    g_autoptr(hr_recording) recording = hr_recording_new();
    if (accepted(hr_jmh_read(text, length, "input", recording, &error), &error, "input:")) {
        check_recording(recording);
    }
}

static void check_values(const char *text, size_t length) {
    const char *path = input_file(text, length);
    GError *error = NULL;
    g_autoptr(hr_history) history =
        hr_history_read_values(path, HR_BENCH_LOWER_IS_BETTER, 0.03, &error);
    if (!accepted(history, &error, path)) {
        return;
    }
    const hr_series *series = history->series->pdata[0];
    for (size_t i = 0, previous = 0; i < series->changes->len; i++) {
        size_t index = g_array_index(series->changes, hr_change, i).index;
        g_assert_true(index > previous && index < series->values->len);
        previous = index;
    }
}

const hr_fuzz_target hr_fuzz_targets[] = {
    {"quantity", check_quantity},     {"layout", check_layout},
    {"cgroup", check_cgroup},         {"jvm_log", check_jvm_log},
    {"experiment", check_experiment}, {"manifest", check_manifest},
    {"gbench", check_gbench},         {"jmh", check_jmh},
    {"values", check_values},
};
