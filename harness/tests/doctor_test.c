#include "cli.h"
#include "placement/tuning.h"

#define CPU "sys/devices/system/cpu/"

TEST(one_slow_governor_among_many_is_reported_with_its_cure) {
    hr_test_write(CPU "cpu0/cpufreq/scaling_governor", "performance\n");
    hr_test_write(CPU "cpu1/cpufreq/scaling_governor", "powersave\n");
    hr_test_write(CPU "cpu2/cpufreq/scaling_governor", "performance\n");
    hr_test_write(CPU "intel_pstate/no_turbo", "0\n");
    hr_test_write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
    hr_tuning found[HR_TUNING_COUNT];
    hr_tuning_read("sys", found);
    ck_assert_str_eq(found[0].value, "powersave");
    ASSERT_CONTAINS(found[0].cure, "echo performance | sudo tee");
    ck_assert_str_eq(found[1].value, "on");
    ASSERT_CONTAINS(found[1].cure, "no_turbo");
    ck_assert_str_eq(found[2].value, "");
    ck_assert_str_eq(found[3].value, "madvise");
    ck_assert_ptr_null(found[3].harm);
}

TEST(doctor_covers_each_subject_and_cures_a_missing_gnuplot) {
    g_setenv("PATH", "/nonexistent", TRUE);
    hr_test_output output = HEAPRIG("doctor", "--format", "csv");
    ASSERT_STATUS(output, 0);
    static const char *const rows[] = {"\ntopology,ok,", "\ncpu_limit,", "\nmemory_limit,",
                                       "\nglibc,ok,",    "\ngovernor,",  "\nnoise,"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        ASSERT_CONTAINS(output.out, rows[i]);
    }
    ASSERT_CONTAINS(output.out, "\ngnuplot,unavailable,");
    ASSERT_CONTAINS(output.out, "apt-get install gnuplot-nox");
}
