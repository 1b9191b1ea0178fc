#include "support/fixture.h"

#include "heaprig/pool.h"
#include "heaprig/safepoint.h"

#include <pthread.h>
#include <sched.h>

static void stop_with_nothing_in_use(hr_thread *thread) {
    hr_pool_trim(thread);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_POOL).bytes, 0);
    fixture_stop(thread);
}

/* Spins first, so that threads on two cores leave together. */
static void await(hr_thread *thread, const _Atomic size_t *counter, size_t least) {
    for (size_t spins = 1; *counter < least; spins++) {
        hr_poll(thread);
        if (spins % 2000 == 0) {
            sched_yield();
        }
    }
}

enum { RACED = 20000 };

typedef struct {
    hr_buffer buffers[RACED];
    _Atomic size_t ready;
    _Atomic size_t position; /* the buffer that the owner is about to release */
    _Atomic size_t freed;
} race;

static void release_and_count(hr_thread *thread, race *self, hr_buffer buffer) {
    bool freed;
    OK(hr_buffer_release(thread, buffer, &freed));
    self->freed += freed;
}

static void release_or_retain(hr_thread *thread, size_t index, void *data) {
    race *self = data;
    for (size_t i = 0; index == 0 && i < RACED; i++) {
        OK(hr_pool_allocate(thread, 16, &self->buffers[i]));
    }
    self->ready++;
    await(thread, &self->ready, 3);
    if (index == 0) {
        for (; self->position < RACED; self->position++) {
            release_and_count(thread, self, self->buffers[self->position]);
        }
        return;
    }
    for (size_t i; (i = self->position) < RACED;) {
        if (hr_buffer_retain(index == 1 ? thread : NULL, self->buffers[i]) == HR_OK) {
            uint8_t byte;
            OK(hr_buffer_get_byte(self->buffers[i], 0, &byte));
            release_and_count(thread, self, self->buffers[i]);
        }
    }
}

/* netty#8563 */
TEST(retains_that_race_with_the_last_release_never_revive_a_buffer) {
    hr_thread *thread = fixture_start((hr_options){0});
    static race self;
    for (size_t round = 0; round < 10; round++) {
        self.ready = self.position = self.freed = 0;
        fixture_threads(thread, 3, release_or_retain, &self);
        ck_assert_uint_eq(self.freed, RACED);
    }
    stop_with_nothing_in_use(thread);
}

typedef struct {
    hr_buffer buffer;
    _Atomic size_t lent;
    _Atomic size_t returned;
} loan;

/* The owner counts without atomics until the borrower's first retain. */
static void lend_or_borrow(hr_thread *thread, size_t index, void *data) {
    loan *self = data;
    if (index == 0) {
        OK(hr_pool_allocate(thread, 16, &self->buffer));
        self->lent = 1;
        while (!self->returned) {
            OK(hr_buffer_retain(thread, self->buffer));
            OK(hr_buffer_release(thread, self->buffer, NULL));
        }
        return;
    }
    await(thread, &self->lent, 1);
    for (size_t i = 0; i < 1000; i++) {
        OK(hr_buffer_retain(thread, self->buffer));
    }
    self->returned = 1;
}

TEST(no_count_is_lost_when_a_second_thread_joins_the_owner) {
    hr_thread *thread = fixture_start((hr_options){0});
    for (size_t round = 0; round < 150; round++) {
        loan self = {0};
        fixture_threads(thread, 2, lend_or_borrow, &self);
        REQUIRE(hr_buffer_count(self.buffer) == 1001);
        OK(hr_buffer_release_by(thread, self.buffer, 1001, NULL));
    }
    stop_with_nothing_in_use(thread);
}

static void borrow_once(hr_thread *thread, size_t index, void *buffer) {
    (void)index;
    OK(hr_buffer_release(thread, *(hr_buffer *)buffer, NULL));
}

static size_t allocations_until_private(hr_thread *thread) {
    for (size_t count = 0;; count++) {
        hr_buffer buffer;
        OK(hr_pool_allocate(thread, 16, &buffer));
        OK(hr_buffer_retain(thread, buffer));
        bool is_private = buffer.cell->bias != HR_NO_BIAS;
        OK(hr_buffer_release_by(thread, buffer, 2, NULL));
        if (is_private) {
            return count;
        }
        REQUIRE(count < 2000000);
    }
}

TEST(a_thread_that_has_lent_a_buffer_counts_privately_again_but_later_each_time) {
    hr_thread *thread = fixture_start((hr_options){0});
    size_t waited = allocations_until_private(thread);
    ck_assert_uint_eq(waited, 0);
    for (size_t round = 0; round < 3; round++) {
        hr_buffer lent;
        OK(hr_pool_allocate(thread, 16, &lent));
        fixture_threads(thread, 1, borrow_once, &lent);
        size_t before = waited;
        waited = allocations_until_private(thread);
        ck_assert_uint_gt(waited, before + 10000);
    }
    stop_with_nothing_in_use(thread);
}

enum { RING = 256, HANDED = 20000, HANDED_BYTES = 8192 };

typedef struct {
    hr_buffer slots[RING];
    _Atomic size_t sent;
    _Atomic size_t received;
} ring;

static void send_or_receive(hr_thread *thread, size_t index, void *data) {
    ring *self = data;
    for (size_t i = 0; i < HANDED; i++) {
        hr_buffer *slot = &self->slots[i % RING];
        if (index == 0) {
            await(thread, &self->received, i < RING ? 0 : i + 1 - RING);
            OK(hr_pool_allocate(thread, HANDED_BYTES, slot));
            OK(hr_buffer_set_bytes(*slot, 0, &i, sizeof i));
            self->sent++;
        } else {
            size_t number;
            await(thread, &self->sent, i + 1);
            OK(hr_buffer_get_bytes(*slot, 0, &number, sizeof number));
            REQUIRE(number == i);
            OK(hr_buffer_release(thread, *slot, NULL));
            self->received++;
        }
    }
}

/* mimalloc#1364 */
TEST(a_thread_that_only_releases_does_not_hoard) {
    hr_thread *thread = fixture_start((hr_options){0});
    static ring self;
    fixture_threads(thread, 2, send_or_receive, &self);
    ck_assert_uint_le(hr_native_read(HR_NATIVE_POOL).peak_bytes, (size_t)2 * RING * HANDED_BYTES);
    stop_with_nothing_in_use(thread);
}

static void allocate_and_exit(hr_thread *thread, size_t index, void *data) {
    hr_buffer *buffer = (hr_buffer *)data + index;
    OK(hr_pool_allocate(thread, 100, buffer));
    OK(hr_buffer_set_byte(*buffer, 99, (uint8_t)index));
}

static void *release_unattached(void *buffer) {
    OK(hr_buffer_release(NULL, *(hr_buffer *)buffer, NULL));
    return NULL;
}

TEST(any_thread_may_release_a_buffer_whose_owner_has_exited) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer buffers[3];
    fixture_threads(thread, COUNT_OF(buffers), allocate_and_exit, buffers);
    uint8_t byte;
    OK(hr_buffer_get_byte(buffers[2], 99, &byte));
    ck_assert_uint_eq(byte, 2);
    OK(hr_buffer_release(thread, buffers[2], NULL));
    hr_native_enter(thread);
    OK(hr_buffer_release(NULL, buffers[1], NULL));
    pthread_t stranger;
    REQUIRE(pthread_create(&stranger, NULL, release_unattached, &buffers[0]) == 0);
    pthread_join(stranger, NULL);
    hr_native_leave(thread);
    stop_with_nothing_in_use(thread);
}

static void take_the_whole_limit(hr_thread *thread, size_t index, void *data) {
    (void)index, (void)data;
    hr_buffer buffer;
    OK(hr_pool_allocate(thread, MIB, &buffer));
    OK(hr_buffer_release(thread, buffer, NULL));
}

TEST(what_a_blocked_thread_caches_is_not_lost_to_the_limit) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    hr_buffer buffer;
    OK(hr_pool_allocate(thread, 8192, &buffer));
    OK(hr_buffer_release(thread, buffer, NULL));
    fixture_threads(thread, 1, take_the_whole_limit, NULL);
    stop_with_nothing_in_use(thread);
}

enum { MARKET_SLOTS = 64 };

typedef struct {
    pthread_mutex_t lock;
    hr_buffer slots[MARKET_SLOTS];
} market;

/* Wraps a new buffer, at random, in a retained view or a composite. */
static hr_buffer make_ware(hr_thread *thread, uint64_t *random) {
    hr_buffer buffer;
    size_t length = 1 + fixture_random(random, (size_t)16 << fixture_random(random, 13));
    OK(fixture_random(random, 8) == 0 ? hr_unpooled_allocate(thread, length, &buffer)
                                      : hr_pool_allocate(thread, length, &buffer));
    OK(hr_buffer_set_byte(buffer, length - 1, (uint8_t)length));
    hr_buffer ware = buffer;
    size_t choice = fixture_random(random, 3);
    if (choice == 0) {
        OK(hr_buffer_retained_duplicate(thread, buffer, &ware));
        OK(hr_buffer_release(thread, buffer, NULL));
    } else if (choice == 1) {
        OK(hr_buffer_composite(thread, &buffer, 1, &ware));
    }
    return ware;
}

static void check_and_release(hr_thread *thread, hr_buffer ware) {
    uint8_t byte;
    OK(hr_buffer_get_byte(ware, ware.length - 1, &byte));
    REQUIRE(byte == (uint8_t)ware.length);
    OK(hr_buffer_release(thread, ware, NULL));
}

static void trade(hr_thread *thread, size_t index, void *data) {
    market *self = data;
    uint64_t random = fixture_seed(index);
    for (size_t i = 0; i < 3000; i++) {
        hr_buffer ware = make_ware(thread, &random);
        OK(hr_buffer_retain(thread, ware));
        pthread_mutex_lock(&self->lock);
        hr_buffer *slot = &self->slots[fixture_random(&random, MARKET_SLOTS)];
        hr_buffer other = *slot;
        *slot = ware;
        pthread_mutex_unlock(&self->lock);
        check_and_release(thread, ware);
        if (other.cell) {
            check_and_release(i % 4 == 0 ? NULL : thread, other);
        }
        if (i % 1000 == index) {
            hr_pool_trim(thread);
        }
        hr_poll(thread);
    }
}

TEST_EACH(buffers_of_every_kind_pass_between_threads_under_a_tight_limit, HR_LEAK_LEVEL_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 3 * MIB});
    OK(hr_leak_configure((hr_leak_options){.level = (hr_leak_level)_i, .sampling_interval = 4}));
    market self = {.lock = PTHREAD_MUTEX_INITIALIZER};
    fixture_threads(thread, 4, trade, &self);
    for (size_t i = 0; i < MARKET_SLOTS; i++) {
        check_and_release(thread, self.slots[i]);
    }
    stop_with_nothing_in_use(thread);
}
