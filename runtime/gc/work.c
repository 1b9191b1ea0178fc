#include "gc/work.h"

#include "safepoint/share.h"

enum { MOST_AT_ONCE = 256, ROUNDS_BEFORE_WAKING = 4, ROUNDS_BETWEEN_WAKES = 64 };

static void move(hr_work_pool *pool, hr_stack *from, hr_stack *to, size_t count) {
    hr_stack_move(from, to, count);
    atomic_store_explicit(&pool->available, pool->items.count, memory_order_relaxed);
}

static void give(hr_work_pool *pool, hr_stack *own, size_t count) {
    hr_spin_acquire(&pool->lock);
    move(pool, own, &pool->items, count);
    hr_spin_release(&pool->lock);
}

void hr_work_give(hr_work_pool *pool, hr_stack *own) {
    if (own->count != 0) {
        give(pool, own, own->count);
    }
}

void hr_work_quit(hr_work_pool *pool, hr_stack *own) {
    hr_work_give(pool, own);
    pool->busy--;
}

void hr_work_offer(hr_work_pool *pool, hr_stack *own, size_t round) {
    if (own->count < 2) {
        return;
    }
    if (round % ROUNDS_BETWEEN_WAKES == ROUNDS_BEFORE_WAKING) {
        hr_share_wake_helpers();
    }
    if (atomic_load_explicit(&pool->hungry, memory_order_relaxed) == 0 ||
        atomic_load_explicit(&pool->available, memory_order_relaxed) != 0) {
        return;
    }
    /* The oldest items lead to the most work, so they are swapped to the top and given. */
    size_t count = HR_MIN(own->count / 2, (size_t)MOST_AT_ONCE);
    uintptr_t *top = own->items + own->count - count;
    for (size_t i = 0; i < count; i++) {
        uintptr_t oldest = own->items[i];
        own->items[i] = top[i];
        top[i] = oldest;
    }
    give(pool, own, count);
}

static bool take_available(hr_work_pool *pool, hr_stack *own) {
    if (pool->available == 0) {
        return false;
    }
    hr_spin_acquire(&pool->lock);
    move(pool, &pool->items, own, HR_MIN((pool->items.count + 1) / 2, (size_t)MOST_AT_ONCE));
    hr_spin_release(&pool->lock);
    return own->count != 0;
}

bool hr_work_take(hr_work_pool *pool, hr_stack *own) {
    hr_spinner spinner = {0};
    while (!take_available(pool, own)) {
        if (--pool->busy == 0) {
            return false;
        }
        pool->hungry++;
        while (pool->available == 0 && pool->busy != 0 && hr_spin(&spinner, hr_world_spin_ns())) {
        }
        pool->hungry--;
        if (pool->available == 0) {
            return false;
        }
        pool->busy++;
    }
    return true;
}

void hr_work_clear(hr_work_pool *pool) {
    hr_stack_free(&pool->items);
    pool->available = 0;
}
