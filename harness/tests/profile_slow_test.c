#include "profiles.h"

static const char *const slowdowns[][2] = {
    {"division", "division"},       {"nap/real_time", "nap"},
    {"system_call", "system_call"}, {"copy", "copy"},
    {"exception", "exception"},     {"lock/real_time/threads:2", "lock"},
    {"denormals", "denormals"},     {"false_sharing/threads:2", "false_sharing"}};

/* Some processors are as fast with the last two as without. */
enum { SLOW_EVERYWHERE = 6 };

TEST_EACH(the_function_at_fault_is_among_the_first_three_causes, COUNT_OF(slowdowns)) {
    const char *name = slowdowns[_i][0];
    const char *at_fault = slowdowns[_i][1];
    g_autofree char *program = g_strdup_printf("benchmark: '" SLOWDOWNS "', filter: ['%s']", name);
    g_autoptr(GArray) baseline = hr_test_profile(program, name);
    g_setenv("SLOW", "1", TRUE);
    g_autoptr(GArray) candidate = hr_test_profile(program, name);
    ck_assert_double_gt(hr_test_share(candidate, at_fault), 0);
    g_autoptr(GArray) causes = hr_profile_changes(baseline, candidate, HR_METRIC(time));
    bool is_named = _i >= SLOW_EVERYWHERE;
    for (guint i = 0; i < MIN(causes->len, 3); i++) {
        const hr_cause *cause = &g_array_index(causes, hr_cause, i);
        is_named |=
            g_str_equal(cause->place.function, at_fault) && cause->candidate > cause->baseline;
    }
    ck_assert_msg(is_named, "%s is not among the causes", at_fault);
}
