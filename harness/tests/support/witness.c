#include "witness.h"

#include "support/json.h"

void hr_test_copy_moved_builds(void) {
    const char *builds = HR_BUILD_DIR "/harness/moved/.";
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"cp", "-r", builds, ".", NULL}), 0);
    hr_test_write("old/input", "1");
    hr_test_write("new/input", "2");
}

void hr_test_write_moved_experiment(const char *names, const char *more) {
    g_autoptr(GString) globs = g_string_new(names);
    g_string_replace(globs, ",", "/*,", 0);
    g_autofree char *yaml =
        g_strdup_printf("programs: [{name: p, benchmark: moved, filter: [%s/*]}]\n"
                        "thresholds: {cpu_time: 1000%%, peak_rss: 1000%%}\n%s\n",
                        globs->str, more);
    hr_test_write("e.yaml", yaml);
}

hr_test_output hr_test_gate_moved(const char *names, const char *more) {
    hr_test_write_moved_experiment(names, more);
    return GATE("--save=gate.json");
}

const char *hr_test_judged(const char *benchmark, const char *metric, const char *key) {
    g_autoptr(json_object) gate = json_object_from_file("gate.json");
    json_object *cells = json_object_object_get(gate, "cells");
    g_autofree char *prefix = g_strconcat(benchmark, "/", NULL);
    for (size_t i = 0; i < hr_json_length(cells); i++) {
        json_object *cell = json_object_array_get_idx(cells, i);
        if (g_str_has_prefix(hr_json_get_text(cell, "benchmark"), prefix) &&
            g_str_equal(hr_json_get_text(cell, "metric"), metric)) {
            return hr_test_keep(
                g_strdup(json_object_get_string(json_object_object_get(cell, key)) ?: ""));
        }
    }
    return "absent";
}
