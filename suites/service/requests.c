/* Requests arrive on a schedule, whether or not the thread is ready for them. Each parses itself
 * into a list of small objects, finds its answer in a cache of Slices and copies that to a buffer.
 * A collector as the strategy goes with pooled buffers, and a kind of buffer with `generational`.
 */
#include "buffers/strategies.h"
#include "random.h"

#include <heaprig/safepoint.h>
#include <heaprig/slice.h>

enum { NUMBER, NEXT };
enum { CACHE_ENTRIES = 8192, ANSWER_BYTES = 1024, BUFFER_BYTES = 4096, MISS_ONE_IN = 8 };

typedef struct {
    const hr_type *token;
    hr_handle cache;
    buffer_kind kind;
    uint32_t objects;
    uint64_t random;
} service;

static void cache_answer(hr_thread *thread, const service *state, uint32_t key) {
    hr_handle answer = hr_push(thread, HR_NULL);
    hr_bench_check(hr_slice_allocate(thread, ANSWER_BYTES, answer));
    hr_bench_check(hr_slice_set_int(answer, 0, (int32_t)key));
    hr_bench_check(hr_array_store(thread, hr_get(state->cache), key, hr_pop(thread, answer)));
}

static void set_up(hr_bench *bench) {
    service *state = bench->state = hr_bench_allocate(bench, sizeof *state);
    hr_bench_check(hr_type_define("Token", "int,ref", &state->token));
    state->kind = kind_of(bench);
    state->objects = (uint32_t)hr_bench_parameter(bench, "objects");
    state->random = random_seed(bench->index);
    hr_ref cache;
    hr_bench_check(hr_allocate_array(bench->thread, HR_REF, CACHE_ENTRIES, &cache));
    state->cache = hr_push(bench->thread, cache);
    for (uint32_t key = 0; key < CACHE_ENTRIES; key++) {
        cache_answer(bench->thread, state, key);
    }
}

static void parse(hr_thread *thread, const service *state) {
    const hr_type token = *state->token;
    size_t number_offset = hr_field_offset(&token, NUMBER);
    size_t next_offset = hr_field_offset(&token, NEXT);
    hr_handle list = hr_push(thread, HR_NULL);
    for (uint32_t number = 0; number < state->objects; number++) {
        hr_ref made;
        hr_bench_check(hr_allocate(thread, &token, &made));
        hr_unsafe_put_int(made, number_offset, (int32_t)number);
        hr_store_ref(thread, made, next_offset, hr_get(list));
        hr_set(list, made);
        hr_poll(thread);
    }
    for (uint32_t number = state->objects; number-- > 0; hr_poll(thread)) {
        if (hr_unsafe_get_int(hr_get(list), number_offset) != (int32_t)number) {
            hr_bench_fail("a request's list has lost its object %u", number);
        }
        hr_set(list, hr_load_ref(hr_get(list), next_offset));
    }
    hr_pop(thread, list);
}

static void respond(hr_thread *thread, const service *state, uint32_t key) {
    any_buffer buffer = get_buffer(state->kind, thread, BUFFER_BYTES);
    hr_ref cached;
    hr_bench_check(hr_array_load(hr_get(state->cache), key, &cached));
    hr_handle answer = hr_push(thread, cached);
    hr_span span = hr_slice_span(answer);
    char *bytes = memcpy(buffer_bytes(state->kind, buffer), span.bytes, span.length);
    hr_bench_keep(bytes);
    if (hr_unsafe_get_int_at(bytes) != (int32_t)key) {
        hr_bench_fail("the cache has the wrong answer for key %u", key);
    }
    hr_pop(thread, answer);
    give_up_buffer(state->kind, thread, buffer);
}

static void serve(hr_thread *thread, service *state) {
    parse(thread, state);
    uint32_t key = random_below(&state->random, CACHE_ENTRIES);
    if (random_below(&state->random, MISS_ONE_IN) == 0) {
        cache_answer(thread, state, key);
    }
    respond(thread, state, key);
}

/* The threads' schedules are staggered across one gap between requests. */
static void run(hr_bench *bench, uint64_t operations) {
    double gap_ns = 1e9 / (double)hr_bench_parameter(bench, "rate");
    uint64_t burst = hr_bench_parameter(bench, "burst");
    uint64_t first_ns = hr_bench_now_ns() + (uint64_t)(gap_ns * bench->index / bench->threads);
    uint64_t serving_ns = 0;
    for (uint64_t i = 0; i < operations; i++) {
        uint64_t due_ns = first_ns + (uint64_t)((double)(i - i % burst) * gap_ns);
        hr_bench_sleep_until(bench, due_ns);
        uint64_t start_ns = hr_bench_now_ns();
        serve(bench->thread, bench->state);
        uint64_t end_ns = hr_bench_now_ns();
        hr_bench_record_request(bench, end_ns - due_ns);
        serving_ns += end_ns - start_ns;
    }
    hr_bench_sleep_until(bench, first_ns + (uint64_t)((double)operations * gap_ns));
    hr_bench_add_time(bench, serving_ns);
}

HR_BENCHMARK(.name = "service/requests", HR_ON_RUNTIME,
             .strategies = HR_COLLECTOR_STRATEGIES " " HR_BUFFER_STRATEGIES
                                                   " " HR_MALLOC_STRATEGIES,
             .description = "Scheduled requests that use objects, a cached Slice and a buffer",
             .operation = "serve one request", .set_up = set_up, .run = run,
             .minimum_ns = 200000000,
             .parameters = {{"rate", "Requests a second, for each thread", HR_BENCH_COUNT, "5000",
                             .minimum = 1, .maximum = 10000000},
                            {"burst", "Requests that arrive together", HR_BENCH_COUNT, "1",
                             .minimum = 1, .maximum = 1000000},
                            {"objects", "Small objects that a request allocates", HR_BENCH_COUNT,
                             "2000", .minimum = 1, .maximum = 10000000}})
