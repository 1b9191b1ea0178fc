/* slice/bulk: one operation that must read the whole of a text. */
#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <heaprig/slice_utf8.h>

typedef enum { EQUALS, COMPARE, SEARCH, HASH, UTF8_COUNT } bulk_operation;

/* The text repeats the sentence and ends with the pattern, which stands nowhere else. */
static const char sentence[] = "the quick brown fox jumps over the lazy dog, größer als 여우. ";
static const char pattern[] = "the end.";

enum { SENTENCE_BYTES = sizeof sentence - 1, PATTERN_BYTES = sizeof pattern - 1 };

typedef struct {
    bulk_operation operation;
    hr_handle text;
    hr_handle other; /* an equal text, a greater one, or the pattern */
    int64_t expected;
} bulk;

static hr_handle push_text(hr_thread *thread, size_t size, int64_t *code_points) {
    hr_handle text = hr_push(thread, HR_NULL);
    hr_bench_check(hr_slice_allocate(thread, size, text));
    *code_points = PATTERN_BYTES;
    for (size_t i = 0; i < size - PATTERN_BYTES; i++) {
        int8_t byte = (int8_t)sentence[i % SENTENCE_BYTES];
        hr_bench_check(hr_slice_set_byte(text, i, byte));
        *code_points += (byte & 0xC0) != 0x80;
    }
    hr_bench_check(hr_slice_set_bytes(thread, text, size - PATTERN_BYTES, pattern, PATTERN_BYTES));
    return text;
}

static void set_up(hr_bench *bench) {
    bulk *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    size_t size = hr_bench_parameter(bench, "size");
    self->operation = (bulk_operation)hr_bench_parameter(bench, "operation");
    self->text = push_text(bench->thread, size, &self->expected);
    self->other = push_text(bench->thread, size, &self->expected);
    if (self->operation == EQUALS) {
        self->expected = true;
    } else if (self->operation == COMPARE) {
        hr_bench_check(hr_slice_set_byte(self->other, size - 1, '?'));
        self->expected = true;
    } else if (self->operation == SEARCH) {
        hr_bench_check(hr_slice_from_string(bench->thread, pattern, self->other));
        self->expected = (int64_t)(size - PATTERN_BYTES);
    } else if (self->operation == HASH) {
        self->expected = (int64_t)hr_slice_xxhash64(bench->thread, self->other, 0);
    }
}

HR_INLINE int64_t perform(hr_thread *thread, bulk_operation operation, bulk inputs) {
    switch (operation) {
    case EQUALS:
        return hr_slice_equals(thread, inputs.text, inputs.other);
    case COMPARE:
        return hr_slice_compare(thread, inputs.text, inputs.other) < 0;
    case SEARCH:
        return hr_slice_index_of(thread, inputs.text, inputs.other, 0);
    case HASH:
        return (int64_t)hr_slice_xxhash64(thread, inputs.text, 0);
    default:
        return (int64_t)hr_utf8_count_code_points(thread, inputs.text);
    }
}

HR_INLINE void repeat(hr_bench *bench, bulk_operation operation, uint64_t operations) {
    hr_thread *thread = bench->thread;
    bulk inputs = *(const bulk *)bench->state;
    for (; operations > 0; operations--) {
        if (perform(thread, operation, inputs) != inputs.expected) {
            hr_bench_fail("%s gave a wrong answer", hr_bench_choice(bench, "operation"));
        }
        hr_poll(thread);
    }
}

/* Each operation has a loop of its own, as it has in the twin, where the choice is a constant. */
#define LOOP(name, operation)                                                                      \
    static void name(hr_bench *bench, uint64_t operations) {                                       \
        repeat(bench, operation, operations);                                                      \
    }

LOOP(run_equals, EQUALS)
LOOP(run_compare, COMPARE)
LOOP(run_search, SEARCH)
LOOP(run_hash, HASH)
LOOP(run_utf8_count, UTF8_COUNT)

static void run(hr_bench *bench, uint64_t operations) {
    static void (*const loops[])(hr_bench *, uint64_t) = {run_equals, run_compare, run_search,
                                                          run_hash, run_utf8_count};
    loops[((const bulk *)bench->state)->operation](bench, operations);
}

HR_BENCHMARK(.name = "slice/bulk", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap poll", .description = "An operation over a whole Slice of text",
             .operation = "one equals, compare, search, xxHash64 or count of code points",
             .set_up = set_up, .run = run,
             .parameters = {{"operation", "What is done to the text", HR_BENCH_CHOICE, "equals",
                             "equals compare search hash utf8-count"},
                            {"size", "Bytes of text", HR_BENCH_BYTES, "4096",
                             .minimum = PATTERN_BYTES, .maximum = HR_MAX_SLICE_BYTES}})
