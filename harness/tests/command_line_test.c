#include "cli.h"
#include "support/json.h"

TEST(help_lists_the_commands_and_each_describes_its_options) {
    hr_test_output help = HEAPRIG("--help");
    ASSERT_STATUS(help, 0);
    ASSERT_CONTAINS(help.out, "\n  run ");
    ASSERT_CONTAINS(HEAPRIG("help", "run").out, "--dry-run");
    ASSERT_CONTAINS(HEAPRIG("--version").out, "heaprig 0.");
}

static const struct {
    const char *words[4];
    const char *message;
} mistakes[] = {
    {{"rnu"}, "did you mean \"run\"?"},
    {{"run"}, "too few arguments; usage: heaprig run"},
    {{"run", "quick", "--fast"}, "see `heaprig run --help`"},
    {{"run", "quik"}, "did you mean \"quick\"?"},
    {{"run", "missing.yaml"}, "missing.yaml: No such file"},
    {{"run", "quick", "--shard=0/2"}, "I from 1 to N"},
    {{"run", "quick", "--samples=0"}, "--samples: \"0\" is not a whole number"},
    {{"run", "quick", "--set=cores"}, "is not AXIS=VALUE"},
    {{"run", "quick", "--filter=nothing"}, "matches no benchmark"},
    {{"list", "--format=jsno"}, "did you mean \"json\"?"},
    {{"list", "axis"}, "did you mean \"axes\"?"},
};

TEST_EACH(a_mistake_exits_2_with_the_cure_and_no_data, COUNT_OF(mistakes)) {
    const char *const *words = mistakes[_i].words;
    hr_test_output output = HEAPRIG(words[0], words[1], words[2]);
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, mistakes[_i].message);
    ck_assert_str_eq(output.out, "");
}

TEST(list_shows_every_topic_as_json_from_any_folder) {
    hr_test_output output = HEAPRIG("list", "--format", "json");
    g_autoptr(json_object) all = hr_json_parse(output.out, strlen(output.out), "list", NULL);
    static const char *const expected[][2] = {{"experiments", "quick"},
                                              {"benchmarks", "binary-trees"},
                                              {"strategies", "generational"},
                                              {"axes", "cpu_limit"},
                                              {"metrics", "pause_p99"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        json_object *topic = hr_json_get(all, expected[i][0], json_type_array);
        ASSERT_CONTAINS(json_object_to_json_string(topic), expected[i][1]);
    }
}

TEST(output_that_cannot_be_written_exits_3) {
    hr_test_output output = hr_test_spawn(
        (const char *const[]){"sh", "-c", "\"$0\" --help >/dev/full", hr_test_heaprig, NULL});
    ASSERT_STATUS(output, 3);
}
