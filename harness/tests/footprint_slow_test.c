/* Memory that a program maps more than once. */
#include "runs.h"

/* Like ZGC's, its three views grow while they are looked at. */
static const char subject[] =
    "#include <benchmark/benchmark.h>\n#include <fcntl.h>\n#include <string.h>\n"
    "#include <sys/mman.h>\n#include <unistd.h>\n"
    "static void rest(benchmark::State &state) { for (auto _ : state) usleep(1000); }\n"
    "BENCHMARK(rest);\n"
    "int main(int count, char **words) {\n"
    "  int file = getenv(\"DISK\") ? open(\"data\", O_RDWR | O_CREAT, 0600) : memfd_create(\"\", "
    "0);\n"
    "  if (ftruncate(file, 64 << 20)) return 1;\n"
    "  char *views = (char *)mmap(0, 384 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n"
    "  for (int at = 0; at < 64 << 20; at += 1 << 16)\n"
    "    for (int i = 0; i < 3; i++)\n"
    "      memset(mmap(views + (i << 27) + at, 1 << 16, PROT_READ | PROT_WRITE,\n"
    "                  MAP_SHARED | MAP_FIXED, file, at), i, 1 << 16);\n"
    "  if (count == 1) return usleep(50000);\n"
    "  benchmark::Initialize(&count, words);\n"
    "  benchmark::RunSpecifiedBenchmarks();\n"
    "}\n";

TEST(memory_that_is_mapped_three_times_counts_once) {
    hr_test_write("thrice.cc", subject);
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"c++", "thrice.cc", "-o", "thrice",
                                                      "-lbenchmark", "-lpthread", NULL}),
                  0);
    ASSERT_STATUS(RUN("programs:\n- {name: memory, command: ./thrice}\n"
                      "- {name: disk, command: ./thrice, env: {DISK: 1}}\n"
                      "- {name: micro, benchmark: thrice}\nsamples: 1\nsample_time: 1ms\n"
                      "meters: {allocations: false}"),
                  0);
    static const char *const cells[] = {"memory", "disk", "rest"};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        ck_assert_double_eq_tol(hr_test_median(hr_test_cell(cells[i]), "peak_rss"), 70 << 20,
                                10 << 20);
    }
    g_autoptr(hr_store) store = hr_store_open("out", HR_STORE_READ, NULL);
    g_autoptr(json_object) timeline = NULL;
    ck_assert(hr_store_load_timeline(store, hr_test_cell("memory"), &timeline, NULL));
    json_object *rows = hr_json_get(timeline, "rows", json_type_array);
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        ck_assert_double_lt(hr_json_to_number(json_object_array_get_idx(row, 1)), 80 << 20);
    }
}
