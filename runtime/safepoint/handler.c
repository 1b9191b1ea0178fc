#include "safepoint/handler.h"

#include "base/memory.h"
#include "heaprig/safepoint.h"
#include "safepoint/world.h"

#include <errno.h>
#include <ucontext.h>

static struct sigaction earlier;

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

static void pass_on(int number, siginfo_t *info, void *context) {
    bool was_sent = info->si_code <= 0;
    struct sigaction action = earlier;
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
        earlier.sa_handler = SIG_DFL;
    }
    if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, info, context);
    } else {
        action.sa_handler(number);
    }
}

static void handle_fault(int number, siginfo_t *info, void *context) {
    int saved_errno = errno;
    hr_member *self = info->si_code == SEGV_ACCERR ? hr_member_of(hr_thread_current()) : NULL;
    if (self && hr_world_is_poll_address(info->si_addr) && step_over_poll(context)) {
        hr_safepoint_reached(&self->thread);
    } else if (self && (uintptr_t)info->si_addr - (uintptr_t)self->handles_end < HR_GRANULE) {
        hr_abort("thread \"%s\" holds more than %td handles; pop them, or use a scope", self->name,
                 self->handles_end - self->handles);
    } else {
        pass_on(number, info, context);
    }
    errno = saved_errno;
}

void hr_handler_install(void) {
    /* SA_NODEFER lets a crash in a parked thread's share of a collection reach pass_on. */
    struct sigaction action = {.sa_sigaction = handle_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(SIGSEGV, &action, &earlier);
}

void hr_handler_remove(void) {
    sigaction(SIGSEGV, &earlier, NULL);
}
