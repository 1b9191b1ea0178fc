/* A server that sizes its event loops as Reactor Netty does. The traffic is the same however many
 * there are, but each has a stack, an allocation buffer and pooled buffers of its own. */
#include <heaprig/bench_runtime.h>
#include <heaprig/pool.h>
#include <heaprig/runtime.h>
#include <heaprig/safepoint.h>
#include <pthread.h>
#include <string.h>

enum { BUFFER_BYTES = 64 * 1024 };

typedef struct {
    pthread_barrier_t turn; /* of the driver and all the workers */
    _Atomic int64_t unserved;
    bool closing;
    size_t buffers_each;
    unsigned count;
    hr_bench *workers[];
} server;

static void await_turn(hr_bench *bench) {
    hr_native_enter(bench->thread);
    pthread_barrier_wait(&((server *)bench->state)->turn);
    hr_native_leave(bench->thread);
}

static hr_buffer read_message(hr_thread *thread) {
    hr_buffer buffer;
    char *bytes;
    hr_bench_check(hr_pool_allocate(thread, BUFFER_BYTES, &buffer));
    hr_bench_check(hr_buffer_address(buffer, &bytes));
    memset(bytes, 1, BUFFER_BYTES);
    return buffer;
}

static void work(hr_bench *bench) {
    server *state = bench->state;
    hr_buffer *held = hr_bench_allocate(bench, state->buffers_each * sizeof *held);
    for (size_t i = 0; i < state->buffers_each; i++) {
        held[i] = read_message(bench->thread);
    }
    size_t oldest = 0;
    for (await_turn(bench); !state->closing; await_turn(bench)) {
        for (; state->unserved-- > 0; oldest = oldest + 1 < state->buffers_each ? oldest + 1 : 0) {
            hr_bench_check(hr_buffer_release(bench->thread, held[oldest], NULL));
            held[oldest] = read_message(bench->thread);
            hr_poll(bench->thread);
        }
        await_turn(bench);
    }
    for (size_t i = 0; i < state->buffers_each; i++) {
        hr_bench_check(hr_buffer_release(bench->thread, held[i], NULL));
    }
}

static void set_up(hr_bench *bench) {
    const hr_ergonomics *ergonomics = hr_runtime_ergonomics();
    unsigned count = ergonomics->io_workers;
    server *state = bench->state =
        hr_bench_allocate(bench, sizeof *state + count * sizeof *state->workers);
    state->count = count;
    state->buffers_each = hr_bench_parameter(bench, "worker_memory") / BUFFER_BYTES;
    pthread_barrier_init(&state->turn, NULL, count + 1);
    for (unsigned i = 0; i < count; i++) {
        state->workers[i] = hr_bench_spawn(bench, work, state);
    }
    hr_bench_count(bench, "processors", ergonomics->processors);
    hr_bench_count(bench, "io_workers", count);
}

static void run(hr_bench *bench, uint64_t operations) {
    ((server *)bench->state)->unserved = (int64_t)operations;
    await_turn(bench);
    await_turn(bench);
}

static void tear_down(hr_bench *bench) {
    server *state = bench->state;
    state->closing = true;
    await_turn(bench);
    for (unsigned i = 0; i < state->count; i++) {
        hr_bench_join(bench, state->workers[i]);
    }
    pthread_barrier_destroy(&state->turn);
}

HR_BENCHMARK(.name = "service/workers", HR_ON_RUNTIME, .strategies = "pooled",
             .ignored_axes = "threads layout poll",
             .description = "A server with max(processors, 4) I/O workers, as Reactor Netty has",
             .operation = "one worker fills a pooled buffer of 64 KiB", .set_up = set_up,
             .run = run, .tear_down = tear_down, .single_driver = true,
             .parameters = {{"worker_memory", "What each worker holds; a Netty arena's first chunk",
                             HR_BENCH_BYTES, "4194304", .minimum = BUFFER_BYTES,
                             .maximum = 1 << 30}},
             .metrics = {{"processors", "The processors that the runtime believes it has", "count",
                          HR_BENCH_NEITHER_IS_BETTER},
                         {"io_workers", "The I/O workers that it starts", "count",
                          HR_BENCH_NEITHER_IS_BETTER}})
