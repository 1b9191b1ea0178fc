#include "model/work.h"

#include <inttypes.h>
#include <math.h>

/* It changes with the way that the hashes are made. */
#define METHOD "1"

enum { HASHES = 6, COUNTS = 3, WORDS = 1 + HASHES + COUNTS + 1 };

/* The same code has other paths in its arguments, and other conflicts in the cache. */
static const double instruction_slack = 0.004;
static const double event_slack = 0.05;
static const double misses_in_an_instruction = 0.001, calls_in_an_instruction = 0.00001;

void hr_work_write(const hr_work *work, hr_cell *cell) {
    hr_pairs_printf(&cell->metered, HR_WORK_FACT,
                    METHOD " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64
                           " %.9g %.9g %.9g %d",
                    work->code, work->inputs, work->shape, work->files, work->registry,
                    work->registrations, work->instructions, work->cache_misses, work->system_calls,
                    work->has_threads);
}

bool hr_work_read(const char *text, hr_work *work) {
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
    if (g_strv_length(words) != WORDS || !g_str_equal(words[0], METHOD)) {
        return false;
    }
    uint64_t *const hashes[HASHES] = {&work->code,  &work->inputs,   &work->shape,
                                      &work->files, &work->registry, &work->registrations};
    double *const counts[COUNTS] = {&work->instructions, &work->cache_misses, &work->system_calls};
    for (int i = 0; i < HASHES; i++) {
        *hashes[i] = g_ascii_strtoull(words[1 + i], NULL, 16);
    }
    for (int i = 0; i < COUNTS; i++) {
        *counts[i] = g_ascii_strtod(words[1 + HASHES + i], NULL);
    }
    work->has_threads = !g_str_equal(words[WORDS - 1], "0");
    return true;
}

bool hr_instructions_agree(double before, double after) {
    return fabs(after - before) <= instruction_slack * before;
}

static bool events_agree(double before, double after, double negligible) {
    return fabs(after - before) <= fmax(event_slack * before, negligible);
}

const char *hr_work_difference(const hr_work *before, const hr_work *after) {
    if (!hr_instructions_agree(before->instructions, after->instructions)) {
        return "the count of instructions changed";
    }
    if (!events_agree(before->cache_misses, after->cache_misses,
                      before->instructions * misses_in_an_instruction)) {
        return "the count of cache misses changed";
    }
    if (!events_agree(before->system_calls, after->system_calls,
                      before->instructions * calls_in_an_instruction)) {
        return "the count of system calls changed";
    }
    if (before->has_threads || after->has_threads) {
        return "it has threads, whose contention no count shows";
    }
    if (!before->code || !after->code) {
        return "the files that it reads are not known";
    }
    /* One more benchmark in the program is no change to this one. */
    if (before->code != after->code ||
        (before->registry != after->registry && before->registrations == after->registrations)) {
        return "the code that it runs, or that code's data, changed";
    }
    return before->inputs != after->inputs ? "a file that it reads changed" : NULL;
}
