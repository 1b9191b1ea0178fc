/* Retaining and releasing in every case that the fast paths leave. */
#include "pool/count.h"

#include "pool/bias.h"
#include "pool/leak.h"

#include <inttypes.h>

static uint32_t count_in(hr_buffer buffer, uint64_t state) {
    return hr_state_generation(state) == buffer.generation ? state & HR_MAX_REFERENCE_COUNT : 0;
}

static uint64_t state_of(hr_buffer buffer) {
    return buffer.cell ? hr_cell_state(buffer.cell) : 0;
}

uint32_t hr_buffer_count(hr_buffer buffer) {
    return count_in(buffer, state_of(buffer));
}

hr_status hr_buffer_check_live(hr_buffer buffer) {
    return hr_buffer_count(buffer) > 0
               ? HR_OK
               : HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: 0 (the buffer has been freed)");
}

void(hr_buffer_touch)(hr_buffer buffer, const char *hint, hr_site site) {
    if (state_of(buffer) & HR_CELL_RECORDED) {
        hr_leak_record_use(buffer, hint, site);
    }
}

hr_status hr_buffer_use(hr_buffer buffer, const char *action, hr_site site) {
    (hr_buffer_touch)(buffer, action, site);
    return hr_buffer_check_live(buffer);
}

static hr_status check_amount(const char *name, int64_t amount) {
    return amount > 0 ? HR_OK
                      : HR_FAIL(HR_BAD_ARGUMENT, "%s : %" PRId64 " (expected: > 0)", name, amount);
}

hr_status(hr_buffer_retain_by)(hr_thread *thread, hr_buffer buffer, int64_t amount, hr_site site) {
    HR_TRY(check_amount("increment", amount));
    (hr_buffer_touch)(buffer, "retain", site);
    uint64_t state;
    do {
        state = state_of(buffer);
        uint32_t count = count_in(buffer, state);
        if (count == 0 || amount > HR_MAX_REFERENCE_COUNT - count) {
            return HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: %u, increment: %" PRId64, count,
                           amount);
        }
    } while (!hr_bias_swap(thread, buffer.cell, state, state + (uint64_t)amount));
    return HR_OK;
}

static hr_status lower_count(hr_thread *thread, hr_buffer buffer, int64_t amount, bool *zero,
                             hr_site site) {
    (hr_buffer_touch)(buffer, "release", site);
    uint64_t state;
    uint64_t next;
    do {
        state = state_of(buffer);
        uint32_t count = count_in(buffer, state);
        if (amount > count) {
            *zero = false;
            return HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: %u, decrement: %" PRId64, count,
                           amount);
        }
        *zero = amount == count;
        next = *zero ? hr_cell_fresh_state(buffer.generation + 1) : state - (uint64_t)amount;
    } while (!hr_bias_swap(thread, buffer.cell, state, next));
    return HR_OK;
}

/* The next reference that the innermost dead composite holds. Frees those that hold no more. After
 * a failure the rest are not released, as in Netty. */
static hr_buffer next_part(hr_thread *thread, hr_cell **dying, bool failed) {
    while (*dying) {
        hr_cell *cell = *dying;
        if (!failed && cell->composite.released < cell->composite.count) {
            return cell->composite.parts[cell->composite.released++].buffer;
        }
        *dying = cell->composite.outer;
        hr_pool_recycle(thread, &cell->head);
    }
    return (hr_buffer){0};
}

/* Frees a cell whose count has reached zero, and releases what it held, depth first. Views and
 * composites nest to any depth, so the dead composites form the stack. */
static hr_status dispose(hr_thread *thread, hr_cell *dead, hr_site site) {
    hr_cell *dying = NULL;
    hr_status status = HR_OK;
    for (;;) {
        hr_buffer held = {0};
        if (dead && dead->kind == HR_CELL_COMPOSITE) {
            dead->composite.outer = dying;
            dying = dead;
        } else if (dead) {
            if (dead->kind == HR_CELL_DERIVED) {
                held = hr_cell_reference(dead->derived.parent, dead->derived.parent_generation);
            }
            hr_pool_recycle(thread, &dead->head);
        }
        if (!held.cell && !(held = next_part(thread, &dying, status != HR_OK)).cell) {
            return status;
        }
        bool zero;
        status = lower_count(thread, held, 1, &zero, site);
        hr_leak_drop_holder(held.cell, held.generation);
        dead = zero ? hr_cell_of(held.cell) : NULL;
    }
}

hr_status(hr_buffer_release_by)(hr_thread *thread, hr_buffer buffer, int64_t amount, bool *freed,
                                hr_site site) {
    bool ignored;
    bool *zero = freed ? freed : &ignored;
    *zero = false;
    HR_TRY(check_amount("decrement", amount));
    HR_TRY(lower_count(thread, buffer, amount, zero, site));
    return *zero ? dispose(thread, hr_cell_of(buffer.cell), site) : HR_OK;
}
