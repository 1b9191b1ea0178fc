#include "runs.h"

#define TUNED "strategies: {je-tuned: {library: jemalloc, env: {MALLOC_CONF: 'tcache:false'}}}\n"

TEST(a_tuned_and_an_untuned_malloc_stand_in_one_run) {
    hr_test_write_script("app", "echo \"$1 [$MALLOC_CONF]\" >>seen");
    ASSERT_STATUS(RUN(TUNED "programs: {name: app, command: [./app, '{strategy}']}\n"
                            "matrix: {strategy: [jemalloc, je-tuned]}\nsamples: 1"),
                  0);
    ASSERT_CONTAINS(hr_test_read("seen"), "je-tuned [tcache:false]\n");
    ASSERT_CONTAINS(hr_test_read("seen"), "jemalloc []\n");
    ASSERT_LACKS(hr_test_read("seen"), "jemalloc [tcache");
    const hr_cell *tuned = hr_test_cell("strategy=je-tuned");
    ASSERT_CONTAINS(hr_pairs_get(&tuned->effective, "allocator"), "libjemalloc");
    ck_assert_str_eq(hr_pairs_get(&tuned->conditions, "MALLOC_CONF"), "tcache:false");
}

TEST(a_shipped_benchmark_takes_a_named_strategy) {
    if (HR_SANITIZED) {
        SKIP("a sanitized suite takes no other malloc");
    }
    ASSERT_STATUS(RUN("benchmarks: [buffers/cycle]\nsamples: 1\nsample_time: 1ms\n"
                      "strategies: {tuned: {library: jemalloc, env: {MALLOC_CONF: "
                      "'tcache:false'}}}\n"),
                  0);
    ck_assert_uint_eq(hr_test_summary()->cells->len, 1);
    ASSERT_CONTAINS(hr_pairs_get(&hr_test_cell("strategy=tuned")->effective, "allocator"),
                    "libjemalloc");
}

TEST(jvm_options_follow_the_commands_own_and_need_a_jvm) {
    hr_test_write_script("app", "echo \"$_JAVA_OPTIONS\" >seen");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./app, env: {_JAVA_OPTIONS: -Xss1m}}\n"
                      "strategies: {small: {jvm_options: [-Xmx64m, '-Dname=a b']}}\nsamples: 1"),
                  3);
    ASSERT_CONTAINS(hr_test_cell("app")->message, "started no JVM");
    ck_assert_str_eq(hr_test_read("seen"), "-Xss1m -Xmx64m '-Dname=a b'\n");
}

TEST(a_changed_definition_is_another_condition_and_shows_no_secret) {
    const char *definitions[2];
    for (int i = 0; i < 2; i++) {
        ASSERT_STATUS(
            RUN(hr_test_keep(g_strdup_printf("programs: {name: app, command: 'true'}\nsamples: 1\n"
                                             "strategies: {mine: {env: {TOKEN: secret%d}}}",
                                             i))),
            0);
        definitions[i] = hr_pairs_get(&hr_test_cell("app")->conditions, "definition");
        ASSERT_LACKS(definitions[i], "secret");
    }
    ck_assert_str_ne(definitions[0], definitions[1]);
}

static const struct {
    const char *strategy;
    int status;
    const char *message;
} mistakes[] = {
    {"jemalloc: {env: {A: b}}", 2, "one of heaprig's strategies"},
    {"a/b: {env: {A: b}}", 2, "cannot be empty, or hold"},
    {"a: {library: jemaloc}", 2, "did you mean \"jemalloc\""},
    {"a: {libary: jemalloc}", 2, "did you mean \"library\""},
    {"a: {env: {LD_PRELOAD: x.so}}", 2, "give it as `library:`"},
    {"a: {jvm_options: -Xmx1g -Xss1m}", 2, "is not one option"},
    {"a: {jvm_options: -Xmx1g}", 2, "applies to none"},
    {"a: {library: ./missing.so}", 2, "there is no allocator library"},
    {"a: {library: jemalloc, env: {MALLOC_CONF: 'tcash:false'}}", 2, "Invalid conf pair"},
};

TEST_EACH(a_strategy_that_cannot_be_right_is_refused, COUNT_OF(mistakes)) {
    hr_test_output output = RUN(hr_test_keep(
        g_strdup_printf("strategies: {%s}\nprograms: {name: app, command: 'true', jvm: false}",
                        mistakes[_i].strategy)));
    ASSERT_STATUS(output, mistakes[_i].status);
    ASSERT_CONTAINS(output.err, "e.yaml:1:");
    ASSERT_CONTAINS(output.err, mistakes[_i].message);
}
