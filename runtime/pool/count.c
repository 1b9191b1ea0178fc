/* Retaining and releasing in every case that the fast paths leave. */
#include "pool/count.h"

#include "pool/bias.h"
#include "pool/leak.h"

#include <inttypes.h>

hr_status hr_buffer_use(hr_buffer_id id, const char *action, hr_site site) {
    hr_buffer_note_use(id, action, site);
    return hr_buffer_check_live(id);
}

/* Returns whether it replaced `*state`. If not, it has read it again. */
HR_INLINE bool swap(hr_thread *thread, hr_buffer_cell *cell, uint64_t *state, uint64_t next) {
    if ((thread &&
         hr_pool_cell_swap(hr_pool_cache_of(thread), cell, *state, next) != HR_SWAP_FAILED) ||
        hr_bias_swap(thread, cell, *state, next)) {
        return true;
    }
    *state = hr_pool_cell_state(cell);
    return false;
}

static hr_status check_amount(const char *name, int64_t amount) {
    return amount > 0 ? HR_OK
                      : HR_FAIL(HR_BAD_ARGUMENT, "%s : %" PRId64 " (expected: > 0)", name, amount);
}

hr_status hr_buffer_retain_slow(hr_thread *thread, hr_buffer_id id, int64_t amount, hr_site site) {
    HR_TRY(check_amount("increment", amount));
    uint64_t state = hr_buffer_note_use(id, "retain", site);
    do {
        uint32_t count = hr_buffer_count_in(id, state);
        if (count == 0 || amount > HR_MAX_REFERENCE_COUNT - count) {
            return HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: %u, increment: %" PRId64, count,
                           amount);
        }
    } while (!swap(thread, id.cell, &state, state + (uint64_t)amount * HR_COUNT_STEP));
    return HR_OK;
}

HR_INLINE hr_status lower_count(hr_thread *thread, hr_buffer_id id, int64_t amount, bool *zero,
                                hr_site site) {
    uint64_t state = hr_buffer_note_use(id, "release", site);
    uint64_t next;
    do {
        uint32_t count = hr_buffer_count_in(id, state);
        *zero = amount == count;
        if (count == 0 || amount > count) {
            return HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: %u, decrement: %" PRId64, count,
                           amount);
        }
        next =
            *zero ? id.generation + HR_GENERATION_STEP : state - (uint64_t)amount * HR_COUNT_STEP;
    } while (!swap(thread, id.cell, &state, next));
    return HR_OK;
}

/* The next reference that the innermost dead composite holds. Frees those that hold no more. After
 * a failure the rest are not released, as in Netty. */
static hr_buffer_id next_part(hr_thread *thread, hr_pool_cell **dying, bool failed) {
    while (*dying) {
        hr_pool_cell *cell = *dying;
        if (!failed && cell->composite.released < cell->composite.count) {
            return hr_buffer_id_of(cell->composite.parts[cell->composite.released++].buffer);
        }
        *dying = cell->composite.outer;
        hr_pool_recycle(thread, &cell->head);
    }
    return (hr_buffer_id){0};
}

/* Frees a cell whose count has reached zero, and releases what it held, depth first. Views and
 * composites nest to any depth, so the dead composites form the stack. */
static hr_status dispose(hr_thread *thread, hr_pool_cell *dead, hr_site site) {
    hr_pool_cell *dying = NULL;
    hr_status status = HR_OK;
    for (;;) {
        hr_buffer_id held = {0};
        if (dead && dead->kind == HR_CELL_COMPOSITE) {
            dead->composite.outer = dying;
            dying = dead;
        } else if (dead) {
            if (dead->kind == HR_CELL_DERIVED) {
                held = (hr_buffer_id){dead->derived.parent, dead->derived.parent_generation};
            }
            hr_pool_recycle(thread, &dead->head);
        }
        if (!held.cell && !(held = next_part(thread, &dying, status != HR_OK)).cell) {
            return status;
        }
        bool zero;
        status = lower_count(thread, held, 1, &zero, site);
        hr_leak_drop_holder(held.cell, held.generation);
        dead = zero ? hr_pool_cell_of(held.cell) : NULL;
    }
}

hr_status hr_buffer_release_slow(hr_thread *thread, hr_buffer_id id, int64_t amount, bool *freed,
                                 hr_site site) {
    bool ignored;
    bool *zero = freed ? freed : &ignored;
    *zero = false;
    HR_TRY(check_amount("decrement", amount));
    HR_TRY(lower_count(thread, id, amount, zero, site));
    return *zero ? dispose(thread, hr_pool_cell_of(id.cell), site) : HR_OK;
}
