#include "request.h"

TEST(every_shipped_experiment_is_valid_and_says_what_it_asks) {
    g_autoptr(GDir) folder = g_dir_open(HR_BUILD_DIR "/share/heaprig/experiments", 0, NULL);
    const char *listing = HEAPRIG("list", "experiments").out;
    size_t count = 0;
    for (const char *file; (file = g_dir_read_name(folder)); count++) {
        g_autofree char *name = g_strndup(file, strcspn(file, "."));
        g_autofree char *question = g_strdup_printf("(?m)^%s +\\w.*\\?", name);
        ck_assert_msg(g_regex_match_simple(question, listing, 0, 0), "%s asks no question", name);
        /* 3 is a machine that can't make the experiment's cgroups. */
        hr_test_output plan = HEAPRIG("run", name, "--dry-run");
        ck_assert_msg(plan.status == 0 || plan.status == 3, "%.900s", plan.err);
    }
    ck_assert_uint_ge(count, 1);
}
