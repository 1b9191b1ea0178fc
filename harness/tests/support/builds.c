#include "builds.h"

void hr_test_write_build(const char *folder, const char *names, const char *times) {
    g_autofree char *path = g_build_filename(folder, "bench", NULL);
    g_autofree char *body = g_strdup_printf(
        "for word; do case $word in\n"
        "  --benchmark_list_tests=*) [ $# != 1 ] || printf '%%s\\n' %s; exit 0;;\n"
        "  --benchmark_filter=*) name=${word#*^}; name=${name%%?};;\n"
        "  --benchmark_out=*) out=${word#*=};;\n"
        "esac; done\n"
        "[ -n \"$out\" ] || exit 0\n"
        "wall=1000 cpu=1000\n%s\n"
        "echo %s >>\"%s/$name.log\"\n"
        "printf '{\"benchmarks\": [{\"name\": \"%%s\", \"iterations\": 9, \"real_time\": %%s, "
        "\"cpu_time\": %%s%%s}]}' $name $wall $cpu \"$more\" >\"$out\"\n",
        names, times, folder, hr_test_folder());
    hr_test_write_script(path, body);
    hr_test_write("e.yaml", "programs: [{name: p, benchmark: bench}]\nthresholds: {peak_rss: "
                            "900%}\n" HR_TEST_CLOCK_ALONE);
}
