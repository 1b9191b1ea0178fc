/* Each thread gets buffers and passes them through a ring to a thread of its own, which gives them
 * up. Both tell of their progress once a batch, so the ring costs little beside the buffers. */
#include "shelf.h"

#include <sched.h>

enum { SLOTS = 256, BATCH = 32, SPINS = 1024 };

typedef struct {
    _Alignas(64) _Atomic uint64_t sent;
    _Atomic bool closed;
    _Alignas(64) _Atomic uint64_t given_up;
    _Alignas(64) shelf slots;
    hr_bench *receiver;
    int sender_cpu;
} ring;

/* Soon yields, for when the two threads share a core. That is its only safepoint, so that the spin
 * costs every strategy the same. */
HR_INLINE void linger(hr_thread *thread, unsigned *spins) {
    if (++*spins % SPINS != 0) {
        return;
    }
    enter_native_if_attached(thread);
    sched_yield();
    leave_native_if_attached(thread);
}

HR_INLINE void await_given_up(hr_thread *thread, ring *self, uint64_t count) {
    for (unsigned spins = 0; atomic_load_explicit(&self->given_up, memory_order_acquire) < count;) {
        linger(thread, &spins);
    }
}

HR_INLINE void send(buffer_kind kind, hr_thread *thread, ring *self, size_t size,
                    uint64_t operations) {
    const shelf slots = self->slots;
    uint64_t next = atomic_load(&self->sent);
    for (uint64_t end = next + operations; next < end;) {
        await_given_up(thread, self, next + BATCH > SLOTS ? next + BATCH - SLOTS : 0);
        for (unsigned i = 0; i < BATCH; i++, next++) {
            any_buffer buffer = get_buffer(kind, thread, size);
            put_byte(kind, buffer, 0, (uint8_t)i);
            shelf_put(kind, thread, &slots, next % SLOTS, buffer);
        }
        atomic_store_explicit(&self->sent, next, memory_order_release);
        poll_if_attached(kind, thread);
    }
    await_given_up(thread, self, next);
}

HR_INLINE void receive(buffer_kind kind, hr_thread *thread, ring *self) {
    const shelf slots = self->slots;
    unsigned spins = 0;
    for (uint64_t next = 0; !atomic_load_explicit(&self->closed, memory_order_relaxed);) {
        if (atomic_load_explicit(&self->sent, memory_order_acquire) == next) {
            linger(thread, &spins);
            continue;
        }
        for (unsigned i = 0; i < BATCH; i++, next++) {
            shelf_give_up(kind, thread, &slots, next % SLOTS);
        }
        atomic_store_explicit(&self->given_up, next, memory_order_release);
        poll_if_attached(kind, thread);
        spins = 0;
    }
}

/* A new thread may start beside its parent, and two that keep yielding to each other can stay there
 * for a whole sample. So it steps off that CPU once, if it may use another. */
static void leave_cpu(int cpu) {
    cpu_set_t allowed;
    if (cpu >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        CPU_COUNT(&allowed) > 1) {
        cpu_set_t others = allowed;
        CPU_CLR((size_t)cpu, &others);
        sched_setaffinity(0, sizeof others, &others);
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}

static void run_receiver(hr_bench *helper) {
    leave_cpu(((const ring *)helper->state)->sender_cpu);
    buffer_kind kind = kind_of(helper);
    WITH_CONSTANT_KIND(kind, receive, helper->thread, helper->state);
}

static void set_up(hr_bench *bench) {
    require_sharing(bench);
    ring *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    self->slots = shelf_create(bench, SLOTS);
    self->sender_cpu = sched_getcpu();
    self->receiver = hr_bench_spawn(bench, run_receiver, self);
}

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, send, bench->thread, bench->state, size, operations);
}

static void tear_down(hr_bench *bench) {
    ring *self = bench->state;
    atomic_store(&self->closed, true);
    hr_bench_join(bench, self->receiver);
    shelf_destroy(bench, &self->slots, 0);
}

HR_BENCHMARK(.name = "buffers/handoff", BUFFERS_HOST,
             .description = "Each thread passes its buffers to a further one, 256 at most",
             .operation = "get a buffer, write one byte, and have a second thread give it up",
             .set_up = set_up, .run = run, .tear_down = tear_down,
             .parameters = {BUFFER_SIZE_AXIS("4096", 1 << 30)}, .granule = SLOTS,
             .direct_limit = 512 << 20)
