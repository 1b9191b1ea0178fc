/* Attaching and detaching threads. */
#include "gc/barrier.h"
#include "heap/heap.h"
#include "heap/watch.h"
#include "safepoint/part.h"

#include <pthread.h>
#include <unistd.h>

/* One mapping holds, in order: the mutator, a guard, the signal stack, the handles, a guard. */
#define SIGNAL_STACK_AT (2 * HR_GRANULE)
#define SIGNAL_STACK_BYTES (256 * HR_KIB)
#define HANDLES_AT (SIGNAL_STACK_AT + SIGNAL_STACK_BYTES + 2 * HR_KIB)

/* Where address space is limited, a thread's handles take this part of what is left. */
enum { SHADOW_STACKS_IN_ROOM = 48 };

/* With the first handles at the same offset in their page as the allocation cursor, one process in
 * eight allocated two to three times as slowly on AMD Zen 3. */
_Static_assert(HANDLES_AT % (4 * HR_KIB) == 2 * HR_KIB &&
                   HR_MAX_HANDLES * sizeof(hr_ref) % (4 * HR_KIB) == 2 * HR_KIB,
               "the handles must start in mid-page");

/* Initial-exec, so that reading it in the signal handler never allocates. */
static _Thread_local __attribute__((tls_model("initial-exec"))) hr_thread *current;
static pthread_key_t exit_key;

hr_thread *hr_thread_current(void) {
    return current;
}

static void detach_at_exit(void *value) {
    hr_thread *thread = value;
    if (thread->state & HR_STATE_NATIVE) {
        hr_native_leave(thread);
    }
    hr_thread_detach(thread);
}

static void create_exit_key(void) {
    pthread_key_create(&exit_key, detach_at_exit);
}

/* Returns whether they were blocked. */
static bool mask_faults(int how) {
    sigset_t faults, before;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(how, &faults, &before);
    return sigismember(&before, SIGSEGV);
}

static void accept_poll_faults(hr_member *self) {
    const stack_t stack = {.ss_sp = (char *)self + SIGNAL_STACK_AT, .ss_size = SIGNAL_STACK_BYTES};
    sigaltstack(&stack, &self->earlier_signal_stack);
    self->blocked_faults = mask_faults(SIG_UNBLOCK);
}

/* Leaves alone a signal stack that the program has set since. */
static void restore_signals(const hr_member *self) {
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_sp == (const char *)self + SIGNAL_STACK_AT) {
        sigaltstack(&self->earlier_signal_stack, NULL);
    }
    if (self->blocked_faults) {
        mask_faults(SIG_BLOCK);
    }
}

static void leave_world(hr_mutator *self) {
    self->thread.handles_top = self->member.handles;
    hr_world_lock(&self->member);
    hr_barrier_disown(self);
    hr_watches_disown(self);
    hr_world_remove(&self->member);
    hr_world_unlock();

    current = NULL;
    pthread_setspecific(exit_key, NULL);
    restore_signals(&self->member);
    hr_stack_free(&self->to_scan);
    hr_stack_free(&self->to_mark);
    hr_table_unmap(self, (size_t)((char *)self->member.handles_end - (char *)self) + HR_GRANULE);
}

hr_status hr_thread_attach(const char *name, hr_thread **out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic uint64_t attachments;
    if (!hr_heap.collector) {
        return HR_FAIL(HR_BAD_STATE, "the runtime has not been started");
    }
    if (current) {
        return HR_FAIL(HR_BAD_STATE, "this thread is attached already");
    }
    size_t handle_bytes = HR_MAX_HANDLES * sizeof(hr_ref);
    size_t share = hr_memory_room() / SHADOW_STACKS_IN_ROOM;
    size_t guard_at = hr_round_up(HANDLES_AT + HR_MIN(handle_bytes, share), HR_GRANULE);
    char *mapping = hr_table_map(guard_at + HR_GRANULE);
    if (!mapping) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for a thread");
    }
    hr_memory_avoid_huge_pages((hr_region){mapping, guard_at});
    hr_memory_protect((hr_region){mapping + SIGNAL_STACK_AT - HR_GRANULE, HR_GRANULE}, false);
    hr_memory_protect((hr_region){mapping + guard_at, HR_GRANULE}, false);
    hr_mutator *self = (hr_mutator *)(void *)mapping;
    self->member.handles_end = (hr_ref *)(void *)(mapping + guard_at);
    self->thread.handles_top = self->member.handles =
        self->member.handles_end - HR_MIN(handle_bytes, guard_at - HANDLES_AT) / sizeof(hr_ref);
    self->until_stress = hr_heap.options.stress;
    self->hash_state = ++attachments << 40;
    self->member.system_id = gettid();
    snprintf(self->member.name, sizeof self->member.name, "%s", name ? name : "unnamed");
    accept_poll_faults(&self->member);
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, self);
    current = &self->thread;

    hr_world_lock(NULL);
    hr_world_add(&self->member);
    hr_world_unlock();
    hr_status status = hr_parts_attach(&self->thread);
    if (status != HR_OK) {
        leave_world(self);
        return status;
    }
    *out = &self->thread;
    return HR_OK;
}

void hr_thread_detach(hr_thread *thread) {
    hr_parts_detach(thread);
    leave_world(hr_mutator_of(thread));
}
