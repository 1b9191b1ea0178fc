#include "safepoint/handler.h"

#include "base/memory.h"
#include "heaprig/safepoint.h"
#include "safepoint/world.h"

#include <errno.h>
#include <ucontext.h>

/* The program's handlers may pass a fault on to one of ours that they replaced. So each time that
 * ours goes on top it does so by another entry, which knows its own place in the chain. */
enum { ENTRIES = 8 };
static struct sigaction replaced[ENTRIES];
static size_t next_entry;

/* Moves the context past the instruction of hr_poll_load, if that is where it stands. Running the
 * load again would not do: its register still holds the protected address. */
static bool step_over_poll(ucontext_t *context) {
#if defined(__x86_64__)
    static const unsigned char poll[] = {0x85, 0x00};
    greg_t *counter = &context->uc_mcontext.gregs[REG_RIP];
    const unsigned char *code = (const unsigned char *)*counter;
    bool is_poll = code[0] == poll[0] && code[1] == poll[1];
    *counter += is_poll ? (greg_t)sizeof poll : 0;
#else
    const uint32_t any_base_register = 0x3e0;
    const uint32_t poll = 0xb940001f;
    bool is_poll = (*(const uint32_t *)context->uc_mcontext.pc & ~any_base_register) == poll;
    context->uc_mcontext.pc += is_poll ? sizeof poll : 0;
#endif
    return is_poll;
}

static void pass_on(struct sigaction *earlier, int number, siginfo_t *info, void *context) {
    bool was_sent = info->si_code <= 0;
    struct sigaction action = *earlier;
    if (action.sa_handler == SIG_IGN && was_sent) {
        return;
    }
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        /* A fault happens again on return, and now kills with its own context. */
        signal(number, SIG_DFL);
        if (was_sent) {
            raise(number);
        }
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND) {
        earlier->sa_handler = SIG_DFL;
    }
    if (!(action.sa_flags & SA_NODEFER)) {
        sigaddset(&action.sa_mask, number);
    }
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &mask);
    if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void handle_fault(struct sigaction *earlier, int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    hr_member *self = info->si_code == SEGV_ACCERR ? hr_member_of(hr_thread_current()) : NULL;
    if (self && hr_world_is_poll_address(info->si_addr) && step_over_poll(context)) {
        hr_safepoint_reached(&self->thread);
    } else if (self && (uintptr_t)info->si_addr - (uintptr_t)self->handles_end < HR_GRANULE) {
        hr_abort("thread \"%s\" holds more than %td handles; pop them, or use a scope", self->name,
                 self->handles_end - self->handles);
    } else {
        pass_on(earlier, number, info, context);
    }
    errno = saved_errno;
}

#define EACH_ENTRY(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define DEFINITION(index)                                                                          \
    static void entry_##index(int number, siginfo_t *info, void *context) {                        \
        handle_fault(&replaced[index], number, info, context);                                     \
    }
#define ADDRESS(index) entry_##index,
EACH_ENTRY(DEFINITION)
static void (*const entries[ENTRIES])(int, siginfo_t *, void *) = {EACH_ENTRY(ADDRESS)};

/* Returns ENTRIES if the action in force is not ours. */
static size_t entry_in_force(struct sigaction *current) {
    sigaction(SIGSEGV, NULL, current);
    size_t index = 0;
    while (index < ENTRIES && current->sa_sigaction != entries[index]) {
        index++;
    }
    return index;
}

void hr_handler_install(void) {
    struct sigaction current;
    size_t index = entry_in_force(&current);
    if (index == ENTRIES) {
        index = next_entry;
        replaced[index] = current;
        /* SA_NODEFER lets a crash in a parked thread's share of a collection reach pass_on. */
        struct sigaction action = {.sa_sigaction = entries[index],
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
        sigaction(SIGSEGV, &action, NULL);
    }
    next_entry = (index + 1) % ENTRIES;
}

void hr_handler_remove(void) {
    struct sigaction current;
    size_t index = entry_in_force(&current);
    if (index != ENTRIES) {
        sigaction(SIGSEGV, &replaced[index], NULL);
        next_entry = index;
    }
}
