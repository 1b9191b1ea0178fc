/* The poll's signal handler must not swallow a fault that is not a poll. */
#include "fixture.h"
#include "heaprig/safepoint.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static char *forbidden_page(void) {
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Takes away the sanitizer's handler, which would turn the crash into an exit status. */
static hr_thread *start_with_default_action(hr_options options) {
    signal(SIGSEGV, SIG_DFL);
    return fixture_start(options);
}

TEST_DIES(a_wild_store_still_crashes, SIGSEGV) {
    start_with_default_action((hr_options){0});
    *(volatile char *)forbidden_page() = 1;
}

TEST_DIES(a_poll_instruction_at_another_address_still_crashes, SIGSEGV) {
    start_with_default_action((hr_options){0});
    hr_poll_load(forbidden_page());
}

TEST_DIES(a_store_to_the_polling_page_still_crashes, SIGSEGV) {
    start_with_default_action((hr_options){.poll = HR_POLL_GLOBAL_PAGE, .stress = 1});
    *(volatile char *)hr_poll_page = 1;
}

TEST_DIES(a_sent_signal_still_kills, SIGSEGV) {
    start_with_default_action((hr_options){0});
    raise(SIGSEGV);
}

static sigjmp_buf recovery;
static void *volatile fault_address;

static void recover(int number, siginfo_t *info, void *context) {
    fault_address = number == SIGSEGV && context ? info->si_addr : NULL;
    siglongjmp(recovery, 1);
}

TEST(the_earlier_handler_gets_the_fault_and_is_put_back) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    hr_thread *volatile thread = fixture_start((hr_options){.stress = 1});
    char *volatile page = forbidden_page();
    if (sigsetjmp(recovery, 1) == 0) {
        hr_poll(thread);
        *(volatile char *)page = 1;
    }
    ck_assert_ptr_eq(fault_address, page);
    ck_assert_uint_eq(hr_heap_read_stats().collections, 1);
    fixture_stop(thread);
    struct sigaction restored;
    sigaction(SIGSEGV, NULL, &restored);
    ck_assert(restored.sa_sigaction == recover);
}
