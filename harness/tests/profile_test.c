#include "profiles.h"

static const char napper[] = "#include <unistd.h>\n"
                             "__attribute__((noinline)) void nap(void) {\n"
                             "    usleep(100000);\n"
                             "}\n"
                             "int main(void) { nap(); }\n";

static const hr_cost *largest(const GArray *profile) {
    const hr_cost *found = &g_array_index(profile, hr_cost, 0);
    for (guint i = 1; i < profile->len; i++) {
        const hr_cost *cost = &g_array_index(profile, hr_cost, i);
        found = cost->metric == HR_METRIC(time) && cost->value > found->value ? cost : found;
    }
    return found;
}

TEST(a_childs_sleep_is_charged_to_its_own_function_and_not_to_those_who_wait_for_it) {
    COMPILE("napper", napper, "-g");
    g_autoptr(GArray) profile = hr_test_profile("command: [sh, -c, './napper | cat']", "subject");
    const hr_cost *cost = largest(profile);
    ck_assert_str_eq(cost->place.function, "nap");
    ck_assert(g_str_has_suffix(cost->place.file, "/source.c") && cost->place.line == 3);
    ck_assert(g_str_has_suffix(cost->callers, "\nmain\n"));
    ASSERT_CONTAINS(cost->callees, "usleep\n");
}

TEST(a_function_that_ends_with_a_jump_is_still_named) {
    COMPILE("napper", napper, "-O2");
    g_autoptr(GArray) profile = hr_test_profile("command: [./napper]", "subject");
    ck_assert_str_eq(largest(profile)->place.function, "nap");
    ck_assert_ptr_null(largest(profile)->place.file);
}

TEST(stripped_code_is_named_for_its_file) {
    COMPILE("napper", napper, "-s");
    g_autoptr(GArray) profile = hr_test_profile("command: [./napper]", "subject");
    ck_assert_str_eq(largest(profile)->place.function, "[program]");
}

TEST(a_static_program_keeps_its_figures_and_says_why_it_has_no_profile) {
    COMPILE("static", "int main(void) { return 0; }", "-static");
    ASSERT_STATUS(RUN("{programs: [{name: static, command: [./static]}], samples: 1,"
                      " meters: {profile: true}}"),
                  0);
    const hr_cell *cell = hr_test_cell("static");
    ASSERT_CONTAINS(hr_pairs_get(&cell->metered, "profile"), "statically linked");
    ck_assert_double_gt(hr_test_median(cell, "time"), 0);
}

TEST(sampling_cuts_no_call_short_and_shows_the_program_no_signal) {
    g_autoptr(GArray) profile =
        hr_test_profile("command: ['" HR_BUILD_DIR "/harness/undisturbed_subject']", "subject");
    ck_assert_double_gt(hr_test_share(profile, "wait_in_each_way"), 0);
    ck_assert_double_gt(hr_test_share(profile, "use_its_own_timers"), 0);
}

TEST_EACH(only_the_timed_loop_counts_and_not_while_it_is_paused, 2) {
    static const char *const names[] = {"paused/threads:1", "paused/threads:2"};
    g_autofree char *program =
        g_strdup_printf("benchmark: '" SLOWDOWNS "', filter: ['%s']", names[_i]);
    g_autoptr(GArray) profile = hr_test_profile(program, names[_i]);
    ck_assert_str_eq(largest(profile)->place.function, "steady");
    for (guint i = 0; i < profile->len; i++) {
        const hr_cost *cost = &g_array_index(profile, hr_cost, i);
        ASSERT_LACKS(cost->callers, "untimed");
        ASSERT_LACKS(cost->place.function, "untimed");
    }
}

TEST(a_suites_set_up_does_not_count) {
    if (HR_SANITIZED) {
        SKIP("a sanitized suite takes no preloaded library");
    }
    g_autoptr(GArray) profile =
        hr_test_profile("benchmark: '" HR_BUILD_DIR "/harness/phases_subject'", "phases");
    ck_assert_str_eq(largest(profile)->place.function, "run");
    ck_assert_double_eq(hr_test_share(profile, "set_up"), 0);
}
