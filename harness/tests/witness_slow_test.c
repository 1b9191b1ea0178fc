#include "witness.h"

static const struct {
    const char *name, *reason;
} traps[] = {{"table", "data, changed"},
             {"pointer", "data, changed"},
             {"operation", "data, changed"},
             {"callee", "data, changed"},
             {"library", "data, changed"},
             {"rare", "data, changed"},
             {"paused", "data, changed"},
             {"file", "a file that it reads changed"},
             {"helped", ""}};

/* The compiler, and then its options. */
static const char *const ways_to_build[] = {"c++ -O2 -g", "c++ -O2 -s", "c++ -O2 -fno-pie -no-pie",
                                            "c++ -O3 -flto -fno-plt -Wl,--gc-sections",
                                            "clang++ -std=c++17 -O2 -g"};

static void build(const char *folder, const char *way, const char *options) {
    g_autofree char *script = g_strdup_printf(
        "mkdir -p %s && cd %s && subjects='" HR_SOURCE_DIR "/harness/tests/subjects' &&\n"
        "cc -O2 %s -shared -fPIC \"$subjects/moved_library.c\" -o libmoved.so &&\n"
        "%s %s \"$subjects/moved.cc\" -o moved -L. -lmoved -lbenchmark",
        folder, folder, options, way, options);
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"sh", "-c", script, NULL}), 0);
}

TEST_EACH(no_change_passes_for_moved_code_however_it_is_built, G_N_ELEMENTS(ways_to_build)) {
    hr_test_copy_moved_builds();
    build("old", ways_to_build[_i], "-DPADDING=0 -DCHANGED=0");
    build("new", ways_to_build[_i], "-DPADDING=4112 -DCHANGED=1");
    g_autoptr(GString) names = g_string_new("bystander");
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        g_string_append_printf(names, ",%s", traps[i].name);
    }
    ASSERT_STATUS(hr_test_gate_moved(names->str, "meters: {profile: false, allocations: false}"),
                  1);
    for (size_t i = 0; i < G_N_ELEMENTS(traps); i++) {
        ck_assert_msg(g_str_equal(hr_test_judged(traps[i].name, "time", "verdict"), "regressed"),
                      "%s was excused", traps[i].name);
        if (_i == 0) {
            ASSERT_CONTAINS(hr_test_judged(traps[i].name, "time", "note"), traps[i].reason);
        }
    }
    /* With no symbols, any table may be the bystander's. */
    if (!g_str_has_suffix(ways_to_build[_i], " -s")) {
        ck_assert_str_eq(hr_test_judged("bystander", "time", "verdict"), "moved");
    }
}

TEST(a_stripped_program_that_was_only_relinked_has_moved) {
    hr_test_copy_moved_builds();
    build("old", "c++ -O2 -s", "-DPADDING=2056 -DCHANGED=0");
    build("new", "c++ -O2 -s", "-DPADDING=6168 -DCHANGED=0");
    ASSERT_STATUS(hr_test_gate_moved("bystander,table", ""), 0);
    ck_assert_str_eq(hr_test_judged("bystander", "time", "verdict"), "moved");
}

TEST(a_large_change_that_the_processor_does_not_show_is_not_excused) {
    hr_test_copy_moved_builds();
    build("new", "c++ -O2", "-DPADDING=34960 -DCHANGED=0");
    build("old", "c++ -O2", "-DPADDING=16 -DCHANGED=0");
    ASSERT_STATUS(hr_test_gate_moved("bystander", "meters: {profile: false}"), 1);
    ck_assert_str_eq(hr_test_judged("bystander", "instructions", "verdict"), "unchanged");
}

TEST(history_tells_a_step_that_only_moved_code) {
    hr_test_copy_moved_builds();
    hr_test_write_moved_experiment("bystander,table",
                                   "samples: 1\nmeters: {instructions: true, allocations: false}");
    for (int night = 0; night < 6; night++) {
        ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out=out", "--no-report", "--build",
                              night < 3 ? "old" : "new"),
                      0);
    }
    hr_test_output output = HEAPRIG("history", "out", "--format=csv");
    ASSERT_STATUS(output, 1);
    ck_assert(
        g_regex_match_simple("^(?=.*bystander)(?=.*moved)", output.out, G_REGEX_MULTILINE, 0));
    ck_assert(
        g_regex_match_simple("^(?=.*table)(?=.*regression)", output.out, G_REGEX_MULTILINE, 0));
    ck_assert(!g_regex_match_simple("^(?=.*bystander)(?=.*regression)", output.out,
                                    G_REGEX_MULTILINE, 0));
}
