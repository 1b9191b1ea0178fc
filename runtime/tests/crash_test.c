/* The runtime must neither swallow a fault that is not a poll, nor disturb the program's signals.
 */
#include "fixture.h"
#include "heaprig/cleaner.h"
#include "heaprig/safepoint.h"

#include <sched.h>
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

static void (*current_handler(void))(int, siginfo_t *, void *) {
    struct sigaction current;
    sigaction(SIGSEGV, NULL, &current);
    return current.sa_sigaction;
}

static struct sigaction install(void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction replaced;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO},
              &replaced);
    return replaced;
}

static void expect_recovery(void) {
    char *volatile page = forbidden_page();
    if (sigsetjmp(recovery, 1) == 0) {
        *(volatile char *)page = 1;
    }
    ck_assert_ptr_eq(fault_address, page);
}

TEST(a_later_handler_outlasts_the_runtime) {
    hr_thread *thread = fixture_start((hr_options){0});
    install(recover);
    fixture_stop(thread);
    ck_assert(current_handler() == recover);
}

static struct sigaction chained;
static volatile int chained_calls;

static void pass_along(int number, siginfo_t *info, void *context) {
    REQUIRE(++chained_calls == 1);
    chained.sa_sigaction(number, info, context);
}

TEST(a_fault_passes_once_through_a_chain_that_holds_two_runtimes) {
    install(recover);
    hr_thread *thread = fixture_start((hr_options){0});
    chained = install(pass_along);
    fixture_stop(thread);
    thread = fixture_start((hr_options){0});
    expect_recovery();
    ck_assert_int_eq(chained_calls, 1);
    fixture_stop(thread);
}

static void poll_or_stop(hr_thread *thread, size_t index, void *step) {
    _Atomic int *reached = step;
    for (++*reached; *reached < 2 + (int)index;) {
        hr_poll(thread);
    }
    if (index == 0) {
        hr_safepoint_run(thread, NULL, NULL);
        ++*reached;
    }
}

TEST_EACH(a_later_handler_gets_the_faults_and_never_a_poll, HR_POLL_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.poll = _i});
    install(recover);
    _Atomic int reached = 0;
    fixture_threads(thread, 2, poll_or_stop, (void *)&reached);
    ck_assert_ptr_null(fault_address);
    expect_recovery();
    fixture_stop(thread);
    ck_assert(current_handler() == recover);
}

static bool is_blocked(int number) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static void block(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
}

static volatile bool ran_masked;

static void note_mask(int number) {
    ran_masked = is_blocked(number) && is_blocked(SIGUSR1);
}

TEST(the_earlier_handler_runs_with_the_mask_that_it_asked_for) {
    struct sigaction action = {.sa_handler = note_mask};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, NULL);
    hr_thread *thread = fixture_start((hr_options){0});
    raise(SIGSEGV);
    ck_assert(ran_masked && !is_blocked(SIGUSR1));
    fixture_stop(thread);
}

TEST(detaching_restores_the_mask_and_keeps_a_later_signal_stack) {
    static char memory[64 * KIB];
    block(SIGSEGV);
    hr_thread *thread = fixture_start((hr_options){0});
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
    fixture_stop(thread);
    stack_t stack;
    sigaltstack(NULL, &stack);
    ck_assert_ptr_eq(stack.ss_sp, memory);
    ck_assert(is_blocked(SIGSEGV));
}

static void note_cleaner_mask(void *result, size_t word) {
    *(_Atomic size_t *)result = word + (is_blocked(SIGTERM) && !is_blocked(SIGSEGV));
}

TEST(the_cleaner_thread_takes_no_signal_but_its_own_faults) {
    hr_thread *thread = fixture_start((hr_options){0});
    _Atomic size_t result = 0;
    OK(hr_cleaner_register(thread, fixture_array(thread, HR_INT, 1), note_cleaner_mask,
                           (void *)&result, 1, NULL));
    hr_collect(thread, HR_COLLECT_FULL);
    while (result == 0) {
        sched_yield();
    }
    ck_assert_uint_eq(result, 2);
    fixture_stop(thread);
}
