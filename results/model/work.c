#include "model/work.h"

#include <inttypes.h>
#include <math.h>

/* It changes with the way that the hashes are made. */
#define METHOD "1"

static const size_t hashes[] = {offsetof(hr_work, code),         offsetof(hr_work, inputs),
                                offsetof(hr_work, shape),        offsetof(hr_work, files),
                                offsetof(hr_work, code_offsets), offsetof(hr_work, data_offsets),
                                offsetof(hr_work, registry),     offsetof(hr_work, registrations)};
static const size_t counts[] = {offsetof(hr_work, instructions), offsetof(hr_work, cache_misses),
                                offsetof(hr_work, system_calls)};

/* The same code has other paths in its arguments, and other conflicts in the cache. */
static const double instruction_slack = 0.004;
static const double event_slack = 0.05;
static const double misses_in_an_instruction = 0.001, calls_in_an_instruction = 0.00001;

void hr_work_write(const hr_work *work, hr_cell *cell) {
    g_autoptr(GString) text = g_string_new(METHOD);
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++) {
        g_string_append_printf(text, " %" PRIx64, G_STRUCT_MEMBER(uint64_t, work, hashes[i]));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_string_append_printf(text, " %.9g", G_STRUCT_MEMBER(double, work, counts[i]));
    }
    hr_pairs_printf(&cell->metered, HR_WORK_FACT, "%s %d", text->str, work->has_threads);
}

bool hr_work_read(const char *text, hr_work *work) {
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
    char **word = words;
    if (g_strv_length(words) != G_N_ELEMENTS(hashes) + G_N_ELEMENTS(counts) + 2 ||
        !g_str_equal(*word++, METHOD)) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++) {
        G_STRUCT_MEMBER(uint64_t, work, hashes[i]) = g_ascii_strtoull(*word++, NULL, 16);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        G_STRUCT_MEMBER(double, work, counts[i]) = g_ascii_strtod(*word++, NULL);
    }
    work->has_threads = !g_str_equal(*word, "0");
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

double hr_most_moved(const hr_work *before, const hr_work *after) {
    return before->code_offsets != after->code_offsets &&
                   before->data_offsets == after->data_offsets
               ? HR_MOST_REALIGNED
               : HR_MOST_MOVED;
}
