#include "plan/plan.h"
#include "runs.h"

/* A suite with two benchmarks, in which `heap` applies to the collectors only. */
static const char suite[] =
    "cat >\"$HEAPRIG_REPLY\" <<END\n"
    "{\"protocol\": 1, \"benchmarks\": ["
    "{\"name\": \"objects\", \"strategies\": [{\"name\": \"young\"}, {\"name\": \"old\"},"
    " {\"name\": \"glibc\"}], \"axes\": [{\"name\": \"heap\", \"type\": \"heap\","
    " \"strategies\": [\"young\", \"old\"]}]},"
    "{\"name\": \"buffers\", \"strategies\": [{\"name\": \"pooled\"}, {\"name\": \"glibc\"}],"
    " \"axes\": [{\"name\": \"size\", \"type\": \"bytes\", \"maximum\": 65536}]}]}\nEND";

#define SUITE "programs: {name: s, benchmark: suite}\n"
#define TRUE_ "programs: {name: t, command: 'true'}\n"

/* The titles of the cells, each followed by "; ", or else the message. */
static const char *resolve_changed(const char *yaml, const hr_experiment_changes *changes,
                                   unsigned shard) {
    hr_test_write_script("suite", suite);
    hr_test_write("e.yaml", yaml);
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_experiment) experiment = hr_experiment_load("e.yaml", changes, &error);
    g_autoptr(hr_plan) plan = experiment ? hr_plan_resolve(experiment, NULL, &error) : NULL;
    const GError *problem = plan && plan->mismatches->len
                                ? g_array_index(plan->mismatches, hr_mismatch, 0).error
                                : error;
    if (!plan || problem) {
        ck_assert_int_eq(problem->code, HR_EXIT_BAD_INPUT);
        return hr_test_keep(g_strdup(problem->message));
    }
    if (shard) {
        hr_plan_keep_shard(plan, shard, 3);
    }
    GString *titles = g_string_new(NULL);
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        g_autofree char *title = hr_cell_title(((const hr_job *)plan->jobs->pdata[i])->cell);
        g_string_append_printf(titles, "%s; ", title);
    }
    return hr_test_keep(g_string_free(titles, FALSE));
}

static const char *resolve(const char *yaml) {
    return resolve_changed(yaml, NULL, 0);
}

static const char *const expansions[][2] = {
    {SUITE, "objects; buffers; "},
    {SUITE "matrix: {size: [1Ki, 2Ki]}", "objects; buffers size=1Ki; buffers size=2Ki; "},
    {SUITE "matrix: {strategy: [old, glibc], heap: [2x, 1Gi]}",
     "objects strategy=old heap=2x; objects strategy=old heap=1Gi; objects strategy=glibc; "
     "buffers strategy=glibc; "},
    {SUITE "matrix: {strategy: old}", "objects strategy=old; buffers strategy=pooled; "},
    {SUITE "matrix: [{benchmark: 'o*', cores: [1, 2]}, {cores: 1}]",
     "objects cores=1; objects cores=2; buffers cores=1; "},
    {SUITE "matrix: {cores: [1, 2]}\nexclude: [{benchmark: buffers, cores: 2}]",
     "objects cores=1; objects cores=2; buffers cores=1; "},
    {SUITE "matrix: {size: [1Ki, 2Ki]}\nexclude: {size: 1024}", "objects; buffers size=2Ki; "},
    {TRUE_
     "matrix: {cpu_limit: [none, 0.5], cpu_period: [10ms, 1s]}\nexclude: {cpu_period: 1000ms}",
     "t cpu_limit=none; t cpu_limit=0.5 cpu_period=10ms; "},
    {"programs: [{name: a, command: [echo, '{x}', '${y}', '{{z}}']}, {name: b, command: echo}]\n"
     "matrix: {x: [1, 2]}",
     "a x=1; a x=2; b; "},
    {"programs: [{name: a, benchmark: suite}, {name: b, benchmark: suite, filter: 'buf*'}]",
     "objects; a/buffers; b/buffers; "},
    {"programs: [&p {name: a, command: 'true'}, {<<: *p, name: b}]", "a; b; "},
    {"\xef\xbb\xbf# 실험\r\n---\r\nprograms:\r\n\r\n- name: t\r\n  command: ['true']\r\n"
     "matrix:\r\n  cores: \"1\" # one\r\nexclude:\r\n---\r\n",
     "t cores=1; "},
};

TEST_EACH(a_matrix_multiplies_only_what_it_applies_to, COUNT_OF(expansions)) {
    ck_assert_str_eq(resolve(expansions[_i][0]), expansions[_i][1]);
}

static const char *const mistakes[][2] = {
    {"", "e.yaml:1:1: the file is empty"},
    {"name: x", "e.yaml:1:1: nothing to measure"},
    {TRUE_ "sampels: 3",
     "e.yaml:2:1: unknown key \"sampels\" in an experiment; did you mean \"samples\"?"},
    {TRUE_ "samples: 3\nsamples: 4",
     "e.yaml:3:1: duplicate key \"samples\"; it is already on line 2"},
    {TRUE_ "samples: [3]", "e.yaml:2:10: samples must be a single value"},
    {TRUE_ "timeout: 60", "e.yaml:2:10: \"60\" is not a duration"},
    {TRUE_ "name: \033[1m", "e.yaml:2:7: control characters are not allowed"},
    {TRUE_ "---\nname: x", "e.yaml:3:1: a second YAML document"},
    {TRUE_ "matrix: {memory_limit: 256m}", "did you mean \"256Mi\"?"},
    {TRUE_ "matrix: {memory_limit: 256}", "e.yaml:2:24: memory_limit: \"256\" is too small"},
    {TRUE_ "matrix: {cpu_limit: [500m, 0.5]}", "e.yaml:2:28: cpu_limit already has this value"},
    {TRUE_ "matrix: {cpu_period: 10ms}", "no effect without a cpu_limit"},
    {TRUE_ "matrix: {cores: []}", "cores has no values"},
    {TRUE_ "matrix: {cores: 0}", "e.yaml:2:17: cores: \"0\" is not a whole number from 1"},
    {TRUE_ "matrix: {core: 1}", "did you mean \"cores\"?"},
    {TRUE_ "matrix: {cores: 1}\nexclude: {cores: 2}", "the matrix has no cores \"2\" to exclude"},
    {TRUE_ "matrix: {cores: 1}\nexclude: {cores: 1}", "no cell is left"},
    {TRUE_ "exclude: [{}]", "e.yaml:2:11: an empty exclusion"},
    {TRUE_ "thresholds: {time: 3}", "is not a percentage"},
    {TRUE_ "budgets: {pause_mx: 5ms}", "did you mean \"pause_max\"?"},
    {SUITE "matrix: {strategy: [poled]}",
     "e.yaml:2:21: unknown strategy \"poled\"; did you mean \"pooled\"?"},
    {SUITE "matrix: {strategy: glibc, heap: 2x}", "heap applies to none of these strategies"},
    {SUITE "matrix: {size: 1Mi}", "size: \"1Mi\" is too large"},
    {"benchmarks: [objects/rign]", "did you mean \"objects/ring\"?"},
    {"benchmarks: [*]", "put quotes around"},
    {"programs: {name: t}", "just one of `benchmark:` and `command:`"},
    {"programs: {name: t, command: sleep 1}", "write it as a list"},
    {"programs: {name: t, command: [echo, {x}]}", "put quotes around"},
    {"programs: {name: t, command: [echo, '{xms}']}\nmatrix: {xmx: 1}", "did you mean {xmx}?"},
    {"programs: {name: t, command: [echo, '{unit}']}\nmatrix: {unit: 1}", "names a column"},
    {"programs: {name: t, benchmark: e.yaml}", "is not an executable file"},
};

TEST_EACH(a_mistake_is_named_with_its_place_and_cure, COUNT_OF(mistakes)) {
    const char *message = resolve(mistakes[_i][0]);
    ASSERT_CONTAINS(message, mistakes[_i][1]);
    ck_assert(g_regex_match_simple("^e\\.yaml:\\d+:\\d+: ", message, 0, 0));
}

#define NBSP "\u00a0"

static const struct {
    const char *yaml;
    const char *place;
    const char *cause;
} pasted[] = {
    {"```yaml\n" TRUE_ "```", "e.yaml:1:", "Markdown fence"},
    {TRUE_ "samples: 3\n```\n", "e.yaml:3:", "Markdown fence"},
    {"  ```\n  " TRUE_ "  ```", "e.yaml:1:", "Markdown fence"},
    {TRUE_ "matrix:\n\tcores: 1", "e.yaml:3:", "indent with spaces"},
    {TRUE_ "benchmarks:\n-\tobjects/ring", "e.yaml:3:", "indent with spaces"},
    {"name:" NBSP "x\n" TRUE_, "e.yaml:1:", "no-break space"},
    {"name: x\nsamples:" NBSP "3\n" TRUE_, "e.yaml:2:", "no-break space"},
    {TRUE_ "matrix:\n" NBSP NBSP "cores: 1", "e.yaml:3:", "no-break space"},
    {TRUE_ "matrix: {cores: [1," NBSP "2]}", "e.yaml:2:", "no-break space"},
    {TRUE_ "samples: 3" NBSP "# few", "e.yaml:2:", "no-break space"},
    {TRUE_ "samples: 3\u200b", "e.yaml:2:", "no-break space"},
    {"programs: {name: t, command: [echo, \u201ca, b\u201d]}", "e.yaml:1:37:", "curly quotes"},
    {"programs: {name: t, command: [echo, \u2018-X{x}\u2019]}", "e.yaml:1:", "curly quotes"},
    {TRUE_ "name: \u201ca: b\u201d", "e.yaml:2:", "curly quotes"},
    {TRUE_ "name: caf\xe9 au lait", "e.yaml:2:", "save it as UTF-8"},
};

TEST_EACH(damage_from_pasting_is_named_on_its_line, COUNT_OF(pasted)) {
    const char *message = resolve(pasted[_i].yaml);
    ASSERT_CONTAINS(message, pasted[_i].place);
    ASSERT_CONTAINS(message, pasted[_i].cause);
}

TEST(prose_comments_and_quoted_text_may_hold_typography) {
    ck_assert_str_eq(resolve("# \u201cwhy\u201d" NBSP "\nname: '" NBSP "'\n"
                             "description: \u201cFast\u201d is 5" NBSP "ms here\n" TRUE_),
                     "t; ");
    ASSERT_LACKS(resolve("name: '" NBSP "'\n" TRUE_ "samples: [3"), "no-break");
}

TEST(an_alias_of_a_long_text_counts_by_its_length) {
    g_autoptr(GString) yaml = g_string_new("programs: {name: t, command: [echo, &long ");
    g_string_append(yaml, hr_test_keep(g_strnfill(1 << 20, 'x')));
    for (int i = 0; i < 100; i++) {
        g_string_append(yaml, ", *long");
    }
    ASSERT_CONTAINS(resolve(g_string_append(yaml, "]}")->str), "with aliases expanded");
}

TEST(set_replaces_or_adds_an_axis_and_filter_chooses_benchmarks) {
    hr_experiment_changes changes = {.sets = (char *[]){"cores=2", "size=1Ki, 2Ki", NULL},
                                     .filters = (char *[]){"uff", NULL}};
    ck_assert_str_eq(resolve_changed(SUITE "matrix: {cores: 1, heap: 2x}", &changes, 0),
                     "buffers cores=2 size=1Ki; buffers cores=2 size=2Ki; ");
}

TEST(set_may_leave_an_axis_of_the_file_with_nothing_to_apply_to) {
    hr_experiment_changes changes = {.sets = (char *[]){"strategy=glibc", "cpu_limit=none", NULL},
                                     .filters = (char *[]){"objects", NULL}};
    const char *yaml = SUITE "matrix: {strategy: old, heap: 2x, cpu_limit: 1, cpu_period: 1s}";
    ck_assert_str_eq(resolve_changed(yaml, &changes, 0), "objects strategy=glibc cpu_limit=none; ");
}

TEST(a_cell_is_shown_with_the_default_of_each_named_axis_that_applies_to_it) {
    resolve(SUITE "matrix: [{strategy: old, heap: 2x, cpu_limit: 1}, {strategy: [young, glibc]}]");
    g_autoptr(hr_experiment) experiment = hr_experiment_load("e.yaml", NULL, NULL);
    g_autoptr(hr_plan) plan = hr_plan_resolve(experiment, NULL, NULL);
    static const char *const expected[] = {"strategy=old heap=2x cpu_limit=1",
                                           "strategy=young heap=default cpu_limit=none",
                                           "strategy=glibc cpu_limit=none"};
    g_autoptr(GPtrArray) cells = hr_jobs_cells(plan->jobs);
    hr_cells_spell_out(cells);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const hr_job *job = plan->jobs->pdata[i];
        ck_assert_str_eq(hr_test_keep(hr_pairs_text(&job->cell->axes)), expected[i]);
    }
}

TEST(shards_keep_a_benchmark_together_and_hold_each_cell_once) {
    const char *yaml = SUITE "matrix: {size: [1, 2]}";
    ck_assert_str_eq(resolve_changed(yaml, NULL, 1), "buffers size=1; buffers size=2; ");
    ck_assert_str_eq(resolve_changed(yaml, NULL, 2), "objects; ");
    ck_assert_str_eq(resolve_changed(yaml, NULL, 3), "");
}

TEST(input_past_a_limit_is_refused) {
    g_autoptr(GString) yaml = g_string_new("a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
        g_string_append_printf(yaml, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    }
    ASSERT_CONTAINS(resolve(yaml->str), "with aliases expanded");
    ASSERT_CONTAINS(resolve(hr_test_keep(g_strnfill(1000000, '['))), "nested deeper");
    ASSERT_CONTAINS(resolve(hr_test_keep(g_strnfill(HR_YAML_MAX_BYTES + 1, ' '))),
                    "limit of 8 MiB");
    ASSERT_CONTAINS(resolve("programs: {name: t, command: [echo, '{a}{b}{c}{d}{e}{f}']}\n"
                            "matrix: {a: &v [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *v, c: *v, d: *v, "
                            "e: *v, f: *v}"),
                    "at least 1000000 cells");
}

TEST_EACH(rules_that_are_held_against_every_cell_are_limited, 2) {
    g_autoptr(GString) yaml = g_string_new(_i ? TRUE_ "exclude:\n" : TRUE_ "thresholds:\n");
    for (int i = 0; i <= 10000; i++) {
        g_string_append_printf(yaml, "  m%d: 1%%\n", i);
    }
    ASSERT_CONTAINS(resolve(yaml->str), "has 10001 values, and the limit is 10000");
}

TEST(a_bad_experiment_exits_2_before_anything_runs) {
    hr_test_output output = RUN("programs: {name: t, command: [touch, ran]}\n"
                                "matrix: {cores: [1, 60000]}");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "e.yaml:2:21: ");
    ck_assert(!g_file_test("ran", G_FILE_TEST_EXISTS) && !g_file_test("out", G_FILE_TEST_EXISTS));
}
