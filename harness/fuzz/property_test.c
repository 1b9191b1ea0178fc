/* The fuzz targets, on their seeds and on seeded damage to them. After a failure, the test's
 * folder holds the input as `damaged`. */
#include "cli.h"
#include "process/prefix.h"
#include "targets.h"

enum { ROUNDS = 300 };

static void damage(GString *text, GRand *random) {
    static const char *const words[] = {"",           "\n",
                                        "\r\n",       " ",
                                        "-",          "0",
                                        ",",          ":",
                                        "[",          "]",
                                        "{",          "}",
                                        "\"",         "*",
                                        "|",          "\\",
                                        "\xff",       "null",
                                        "NaN",        "1e999",
                                        "4294967296", "18446744073709551615"};
    gint32 start = g_rand_int_range(random, 0, (gint32)text->len + 1);
    gint32 length = g_rand_int_range(random, 0, MIN((gint32)text->len - start, 8) + 1);
    g_string_erase(text, start, length);
    g_string_insert(text, start, words[g_rand_int_range(random, 0, COUNT_OF(words))]);
}

TEST_EACH(a_parser_gives_a_sound_result_or_an_error_with_its_place, HR_FUZZ_TARGET_COUNT) {
    const hr_fuzz_target *target = &hr_fuzz_targets[_i];
    g_autofree char *folder = g_strconcat(HR_SOURCE_DIR "/harness/fuzz/seeds/", target->name, NULL);
    g_auto(GStrv) seeds = hr_folder_names(folder);
    guint count = g_strv_length(seeds);
    ck_assert_uint_gt(count, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    hr_test_folder();
    for (guint round = 0; round < ROUNDS; round++) {
        g_autofree char *path = g_build_filename(folder, seeds[round % count], NULL);
        g_autoptr(GString) text = g_string_new(hr_test_read(path));
        for (guint changes = round < count ? 0 : 1 + round % 3; changes > 0; changes--) {
            damage(text, random);
        }
        g_file_set_contents_full("damaged", text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        target->check(text->str, text->len);
    }
}
