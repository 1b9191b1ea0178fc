/* The allocation meter against Valgrind, on programs of the system. None of them copies its
 * environment, which each tool adds to. */
#include "runs.h"

static const struct {
    const char *command;
    double more_bytes; /* under the meter */
} programs[] = {
    {"sqlite3 :memory: 'create table t(a, b); with recursive n(i) as (select 1 union all select "
     "i + 1 from n where i < 5000) insert into t select i, hex(i * i) from n; create index x on "
     "t(b); select count(distinct b) from t'",
     0},
    {"sed -E 's/([0-9]+)1$/<\\1>/' numbers", 0},
    {"tar --create --file /dev/null --verbose /usr/include/linux", 0},
    {"grep -E -c '(1|2)+3.?$' numbers", 0},
    /* This one is C++. */
    {"ninja -n -j1", 0},
    /* Each library with thread-local data lengthens a table of each thread by 16 bytes. */
    {"sort --parallel=2 --buffer-size=64M -n numbers", 16},
};

static double number_in(const GMatchInfo *match, int group) {
    g_autofree char *text = g_match_info_fetch(match, group);
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    return g_ascii_strtod(digits->str, NULL);
}

static void write_inputs(unsigned numbers) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < numbers; i++) {
        g_string_append_printf(text, "%u\n", i * 7919 % 100003);
    }
    hr_test_write("numbers", text->str);
    g_string_assign(text, "rule touch\n  command = touch $out\nbuild made0: touch\n");
    for (int i = 1; i < 500; i++) {
        g_string_append_printf(text, "build made%d: touch made%d\n", i, i - 1);
    }
    hr_test_write("build.ninja", text->str);
}

TEST_EACH(the_counts_are_those_of_memcheck, G_N_ELEMENTS(programs)) {
    const char *command = programs[_i].command;
    g_auto(GStrv) words = NULL;
    ck_assert(g_shell_parse_argv(command, NULL, &words, NULL));
    g_autofree char *path = g_find_program_in_path(words[0]);
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    if (!path || !valgrind) {
        SKIP("the program or Valgrind is not installed");
    }
    /* With fewer lines, sort would start no thread. */
    write_inputs(programs[_i].more_bytes ? 200000 : 3000);
    g_autofree char *checked = g_strconcat("valgrind --undef-value-errors=no ", command, NULL);
    const char *summary = hr_test_spawn((const char *[]){"sh", "-c", checked, NULL}).err;
    g_autoptr(GRegex) totals =
        g_regex_new("total heap usage: (\\S+) allocs, \\S+ frees, (\\S+) bytes", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    ck_assert_msg(g_regex_match(totals, summary, 0, &match), "%s", summary);

    ASSERT_STATUS(HEAPRIG("time", command, "--samples", "1", "--out", "out"), 0);
    const hr_cell *cell = hr_test_summary()->cells->pdata[0];
    ck_assert_double_eq(hr_test_median(cell, "allocations"), number_in(match, 1));
    ck_assert_double_eq(hr_test_median(cell, "allocated"),
                        number_in(match, 2) + programs[_i].more_bytes);
}
