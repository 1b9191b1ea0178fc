#include "fixture.h"
#include "heaprig/safepoint.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>

enum { SPINNERS = 3 };

static struct {
    _Atomic bool finished;
    _Atomic size_t spinning;
    size_t counters[SPINNERS]; /* plain: only a stop makes them safe to read */
    _Atomic size_t pauses;
    size_t stops;
    hr_stop_event last_stop;
    char late_name[32];
    sem_t named;
} seen;

static void count_pause(void *data, hr_thread *thread, hr_pause_kind kind, uint64_t start_ns,
                        uint64_t end_ns) {
    (void)data;
    REQUIRE(thread == hr_thread_current() && kind == HR_PAUSE_OPERATION && start_ns <= end_ns);
    errno = EILSEQ;
    seen.pauses++;
}

static void note_stop(void *data, const hr_stop_event *event) {
    (void)data;
    REQUIRE(event->requested_ns <= event->stopped_ns && event->stopped_ns <= event->resumed_ns);
    seen.last_stop = *event;
    seen.stops++;
}

static hr_thread *start(int poll) {
    return fixture_start(
        (hr_options){.poll = poll, .events = {.pause = count_pause, .stop = note_stop}});
}

static void await_spinners(hr_thread *thread, size_t count) {
    while (seen.spinning < count) {
        hr_poll(thread);
        sched_yield();
    }
}

static void check_stillness(void *data) {
    size_t before[SPINNERS];
    memcpy(before, seen.counters, sizeof before);
    sched_yield();
    REQUIRE(memcmp(before, seen.counters, sizeof before) == 0);
    ++*(size_t *)data;
}

static void spin_or_stop(hr_thread *thread, size_t index, void *stops) {
    if (index == SPINNERS) {
        await_spinners(thread, SPINNERS);
        for (int i = 0; i < 50; i++) {
            hr_safepoint_run(thread, check_stillness, stops);
            REQUIRE(seen.last_stop.threads_awaited == SPINNERS);
        }
        seen.finished = true;
        return;
    }
    for (seen.spinning++; !seen.finished; seen.counters[index]++) {
        errno = 0;
        hr_poll(thread);
        REQUIRE(errno == 0 || hr_active.poll == HR_POLL_FLAG);
    }
}

TEST_EACH(a_stop_holds_every_running_thread_and_reports_each_pause, HR_POLL_COUNT) {
    hr_thread *thread = start(_i);
    size_t operations = 0;
    fixture_threads(thread, SPINNERS + 1, spin_or_stop, &operations);
    ck_assert_uint_eq(operations, 50);
    ck_assert_uint_eq(seen.stops, 50);
    ck_assert_uint_eq(seen.pauses, 50 * (SPINNERS + 1));
    fixture_stop(thread);
}

static void stop_once(hr_thread *thread, size_t index, void *data) {
    (void)index;
    hr_safepoint_run(thread, NULL, data);
}

TEST(a_native_thread_neither_delays_a_stop_nor_is_paused) {
    hr_thread *thread = start(HR_POLL_THREAD_PAGE);
    fixture_threads(thread, 1, stop_once, NULL);
    ck_assert_uint_eq(seen.last_stop.threads_awaited, 0);
    ck_assert_uint_eq(seen.pauses, 1);
    fixture_stop(thread);
}

static void note_runner(void *runner) {
    *(hr_thread **)runner = hr_thread_current();
}

/* Thread 1 arrives by polling, or by turning native. */
static void stop_or_arrive(hr_thread *thread, size_t index, void *polls) {
    static hr_thread *_Atomic arriver;
    if (index == 0) {
        await_spinners(thread, 1);
        hr_thread *runner = NULL;
        hr_safepoint_run(thread, note_runner, &runner);
        REQUIRE(runner == thread || (polls && runner == arriver));
        REQUIRE(seen.last_stop.threads_awaited == 1);
        return;
    }
    arriver = thread;
    for (seen.spinning++; thread->state == 0;) {
        sched_yield();
    }
    if (polls) {
        hr_poll(thread);
    }
    hr_native_enter(thread);
    hr_native_leave(thread);
}

TEST_EACH(an_operation_runs_on_its_caller_or_on_a_thread_at_a_poll, 2) {
    hr_thread *thread = start(HR_POLL_FLAG);
    fixture_threads(thread, 2, stop_or_arrive, _i ? thread : NULL);
    ck_assert_uint_eq(seen.stops, 1);
    fixture_stop(thread);
}

static void *visit_briefly(void *exit_attached) {
    hr_thread *thread;
    OK(hr_thread_attach("visitor", &thread));
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_INT, 3));
    hr_native_enter(thread);
    hr_native_leave(thread);
    hr_poll(thread);
    REQUIRE(hr_array_length(hr_get(kept)) == 3);
    if (!exit_attached) {
        hr_thread_detach(thread);
    }
    return NULL;
}

static void churn_or_collect(hr_thread *thread, size_t index, void *data) {
    if (index >= 2) {
        while (seen.spinning < 2) {
            hr_collect(thread, HR_COLLECT_YOUNG);
            hr_native_enter(thread);
            sched_yield();
            hr_native_leave(thread);
        }
        return;
    }
    hr_native_enter(thread);
    for (int i = 0; i < 100; i++) {
        pthread_t visitor;
        REQUIRE(pthread_create(&visitor, NULL, visit_briefly, i % 2 ? data : NULL) == 0);
        pthread_join(visitor, NULL);
    }
    seen.spinning++;
    hr_native_leave(thread);
}

/* A lost wake-up hangs this, and the test's time-out is the watchdog. */
TEST_EACH(back_to_back_stops_survive_threads_that_come_and_go, HR_POLL_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.poll = _i, .verify = true});
    fixture_threads(thread, 4, churn_or_collect, &seen);
    ck_assert_uint_gt(hr_heap_read_stats().collections, 0);
    fixture_stop(thread);
}

static void note_late(void *data, const char *name, uint64_t waited_ns) {
    (void)data;
    REQUIRE(waited_ns >= 1000000);
    snprintf(seen.late_name, sizeof seen.late_name, "%s", name);
    sem_post(&seen.named);
}

static void block_or_stop(hr_thread *thread, size_t index, void *data) {
    if (index == 1) {
        seen.spinning++;
        sem_wait(&seen.named);
        hr_poll(thread);
    } else {
        await_spinners(thread, 1);
        hr_safepoint_run(thread, NULL, data);
    }
}

TEST(a_slow_stop_names_the_late_thread) {
    sem_init(&seen.named, 0, 0);
    hr_thread *thread =
        fixture_start((hr_options){.slow_stop_ns = 1000000, .events.slow_stop = note_late});
    fixture_threads(thread, 2, block_or_stop, NULL);
    ck_assert_str_eq(seen.late_name, "worker-1");
    fixture_stop(thread);
}

static void spin_or_dump(hr_thread *thread, size_t index, void *out) {
    if (index == 0) {
        hr_push(thread, HR_NULL);
        for (seen.spinning++; !seen.finished;) {
            hr_poll(thread);
        }
    } else {
        await_spinners(thread, 1);
        hr_thread_dump(thread, out);
        seen.finished = true;
    }
}

TEST_EACH(a_thread_dump_shows_states_and_stacks, HR_POLL_COUNT) {
    hr_thread *thread = start(_i);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fixture_threads(thread, 2, spin_or_dump, out);
    fclose(out);
    ck_assert_ptr_nonnull(strstr(text, "\"worker-0\""));
    ck_assert_ptr_nonnull(strstr(text, " at a safepoint, 1 handles\n    at "));
    ck_assert_ptr_nonnull(strstr(text, " dumping, 0 handles\n    at "));
    ck_assert_ptr_nonnull(strstr(text, " native, 0 handles\n"));
    free(text);
    fixture_stop(thread);
}

typedef struct {
    hr_code_site site;
    _Atomic size_t fast_steps;
    size_t total_at_hand_over;
    size_t fast_steps_at_switch;
} loop;

static bool slow_code(hr_thread *thread, const hr_code_site *site, void *state) {
    (void)thread;
    (void)site;
    loop *self = state;
    self->total_at_hand_over = self->fast_steps;
    return true;
}

static bool fast_code(hr_thread *thread, const hr_code_site *site, void *state) {
    loop *self = state;
    for (seen.spinning++; hr_code_poll(thread, site, fast_code);) {
        self->fast_steps++;
    }
    return false;
}

static void run_or_switch(hr_thread *thread, size_t index, void *state) {
    loop *self = state;
    if (index == 0) {
        hr_code_run(thread, &self->site, self);
        return;
    }
    while (self->fast_steps == 0) {
        sched_yield();
    }
    hr_code_switch(thread, &self->site, slow_code);
    self->fast_steps_at_switch = self->fast_steps;
}

TEST_EACH(a_running_loop_continues_in_its_new_code, HR_POLL_COUNT) {
    hr_thread *thread = start(_i);
    loop state = {.site = {fast_code}};
    fixture_threads(thread, 2, run_or_switch, &state);
    ck_assert_uint_gt(state.total_at_hand_over, 0);
    ck_assert_uint_eq(state.total_at_hand_over, state.fast_steps_at_switch);
    fixture_stop(thread);
}
