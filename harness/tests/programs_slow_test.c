#include "runs.h"

/* It sleeps so that the harness looks at its memory often enough to make a timeline. */
TEST(a_jvm_command_has_the_pauses_of_its_own_log) {
    hr_test_write("Collect.java",
                  "public class Collect { public static void main(String[] words) {\n"
                  "  for (int i = 0; i < 5; i++) { System.gc(); sleep(); }\n"
                  "  if (words.length > 0) { words = new String[1 << 28]; } }\n"
                  "  static void sleep() { try { Thread.sleep(300); } catch (Exception e) {} } }");
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"javac", "Collect.java", NULL}), 0);
    ASSERT_STATUS(RUN("programs:\n"
                      "- {name: direct, command: [java, -Xmx32m, Collect]}\n"
                      "- {name: wrapped, command: [sh, -c, 'java -Xmx32m Collect'], jvm: true}\n"
                      "- {name: full, command: [java, -Xmx32m, Collect, much]}\nsamples: 2"),
                  0);
    for (int wrapped = 0; wrapped < 2; wrapped++) {
        const hr_cell *cell = hr_test_cell(wrapped ? "wrapped" : "direct");
        ck_assert_double_lt(hr_test_median(cell, "ttsp_p50"), hr_test_median(cell, "pause_max"));
        ck_assert_double_lt(hr_test_median(cell, "pause_max"), hr_test_median(cell, "time"));
        ck_assert_int_ge(hr_cell_figure(cell, "pause_p99")->events, 10);
    }
    g_autoptr(hr_store) store = hr_store_open("out", HR_STORE_READ, NULL);
    g_autoptr(json_object) timeline = NULL;
    ck_assert(hr_store_load_timeline(store, hr_test_cell("direct"), &timeline, NULL));
    ASSERT_CONTAINS(json_object_to_json_string(timeline), "\"duration_ns\"");
    ck_assert_int_eq(hr_test_cell("full")->status, HR_CELL_OOM);
}
