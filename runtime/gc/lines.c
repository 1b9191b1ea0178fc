#include "gc/lines.h"

#include "heap/heap.h"
#include "safepoint/wait.h"

#define SWEEP_STEP ((size_t)8192) /* lines */
#define GRANULE_LINES (HR_GRANULE / HR_LINE_BYTES)
#define EACH_BYTE UINT64_C(0x0101010101010101)

enum { RUN_CLASSES = 40 };

hr_lines_state hr_lines;

/* All positions are line numbers. Under the lock, or with the world stopped. */
static struct {
    hr_spin_lock lock;
    char *start;
    uint8_t *marks;
    size_t count;
    size_t top;        /* lines from here on are free */
    size_t high_water; /* lines from here on are not committed */
    size_t swept;
    size_t sweep_end;
    size_t unreleased; /* where hr_lines_release goes on, downward */
    /* Where to go on looking for a run of about 2^i lines, so that each search is linear. */
    size_t search[RUN_CLASSES];
} space;

static size_t lines_for(size_t bytes) {
    return hr_round_up(bytes, HR_LINE_BYTES) / HR_LINE_BYTES;
}

static hr_region region_of(size_t first, size_t count) {
    return (hr_region){space.start + first * HR_LINE_BYTES, count * HR_LINE_BYTES};
}

void hr_lines_start(size_t size) {
    memset(&space, 0, sizeof space);
    space.start = hr_memory_range().start;
    space.count = size / HR_LINE_BYTES;
    space.marks = hr_table_map_or_abort(space.count);
    hr_lines = (hr_lines_state){
        .marks_base = (uintptr_t)space.marks - ((uintptr_t)space.start >> HR_LINE_SHIFT),
        .colour = 1,
    };
}

void hr_lines_stop(void) {
    hr_table_unmap(space.marks, space.count);
}

static void poison_dead(size_t end) {
    for (size_t line = space.swept; line < end; line++) {
        if (space.marks[line] != 0 && (space.marks[line] & hr_lines.colour) == 0) {
            hr_memory_poison(region_of(line, 1));
        }
    }
}

/* Eight marks at a time: masking with the colour is the whole sweep. */
static void sweep_to(size_t end) {
    end = HR_MIN(hr_round_up(end, SWEEP_STEP), space.sweep_end);
    if (end <= space.swept) {
        return;
    }
    if (hr_heap.options.stress != 0) {
        poison_dead(end);
    }
    const uint64_t colours = EACH_BYTE * hr_lines.colour;
    size_t freed = 0;
    for (uint8_t *marks = space.marks + space.swept; marks < space.marks + end; marks += 8) {
        uint64_t before;
        memcpy(&before, marks, sizeof before);
        uint64_t after = before & colours;
        memcpy(marks, &after, sizeof after);
        uint64_t dead = (before | before >> 1) & ~(after | after >> 1) & EACH_BYTE;
        freed += dead * EACH_BYTE >> 56;
    }
    space.swept = end;
    hr_lines.occupied -= freed * HR_LINE_BYTES;
}

static size_t free_run(size_t first, size_t most) {
    size_t length = 0;
    for (uint64_t eight; length + sizeof eight <= most; length += sizeof eight) {
        memcpy(&eight, space.marks + first + length, sizeof eight);
        if (eight != 0) {
            break;
        }
    }
    while (length < most && space.marks[first + length] == 0) {
        length++;
    }
    return length;
}

/* Returns the length of the run that it leaves `*at` on, or 0. */
static size_t find_run(size_t *at, size_t least, size_t most, size_t end) {
    while (*at + least <= end) {
        size_t window = HR_MIN(end - *at, SWEEP_STEP);
        sweep_to(*at + window + most);
        const uint8_t *vacant = memchr(space.marks + *at, 0, window);
        if (!vacant) {
            *at += window;
            continue;
        }
        *at = (size_t)(vacant - space.marks);
        size_t length = free_run(*at, HR_MIN(most, end - *at));
        if (length >= least) {
            return length;
        }
        if (*at + length == end) {
            break;
        }
        *at += length;
    }
    return 0;
}

hr_region hr_lines_take(size_t least, size_t most, size_t capacity) {
    size_t needed = lines_for(least);
    hr_spin_acquire(&space.lock);
    size_t *at = &space.search[63 - __builtin_clzll(needed)];
    size_t length = find_run(at, needed, HR_MAX(needed, lines_for(most)), capacity / HR_LINE_BYTES);
    hr_region region = length != 0 ? region_of(*at, length) : (hr_region){0};
    if (length != 0) {
        memset(space.marks + *at, hr_lines.marking ? HR_FRESH : hr_lines.colour, length);
        *at += length;
        space.top = HR_MAX(space.top, *at);
        space.high_water = HR_MAX(space.high_water, *at);
    }
    hr_spin_release(&space.lock);
    if (length != 0) {
        hr_lines.occupied += region.size;
        hr_lines.taken += region.size;
        hr_memory_commit(region);
    }
    return region;
}

size_t hr_lines_extent(void) {
    return space.top * HR_LINE_BYTES;
}

bool hr_lines_hold(hr_region object) {
    size_t offset = (uintptr_t)object.start - (uintptr_t)space.start;
    size_t first = offset / HR_LINE_BYTES;
    return offset < hr_lines_extent() && object.size <= hr_lines_extent() - offset &&
           !memchr(space.marks + first, 0, lines_for(offset + object.size) - first);
}

void hr_lines_begin_marking(void) {
    hr_lines.colour ^= HR_FRESH;
    hr_lines.marking = true;
}

static void restart_searches(void) {
    memset(space.search, 0, sizeof space.search);
    space.unreleased = hr_round_up(space.high_water, GRANULE_LINES);
}

void hr_lines_end_marking(void) {
    hr_lines.marking = false;
    space.swept = 0;
    space.sweep_end = hr_round_up(space.top, sizeof(uint64_t));
    restart_searches();
}

bool hr_lines_sweep(size_t bytes) {
    sweep_to(space.swept + HR_MIN(bytes / HR_LINE_BYTES, space.count));
    return space.swept == space.sweep_end;
}

static bool granule_before_is_free(size_t end) {
    return free_run(end - GRANULE_LINES, GRANULE_LINES) == GRANULE_LINES;
}

bool hr_lines_release(size_t kept, size_t most) {
    size_t floor = hr_round_up(kept, HR_HUGE_PAGE) / HR_LINE_BYTES;
    size_t stop = space.unreleased - HR_MIN(space.unreleased, most / HR_LINE_BYTES);
    while (space.unreleased > HR_MAX(floor, stop)) {
        size_t end = space.unreleased;
        while (space.unreleased > HR_MAX(floor, stop) && granule_before_is_free(space.unreleased)) {
            space.unreleased -= GRANULE_LINES;
        }
        hr_memory_release(region_of(space.unreleased, end - space.unreleased));
        if (space.high_water <= end) {
            space.high_water = HR_MIN(space.high_water, space.unreleased);
            space.top = HR_MIN(space.top, space.unreleased);
        }
        space.unreleased -= space.unreleased == end ? GRANULE_LINES : 0;
    }
    return space.unreleased <= floor;
}

void hr_lines_reset(size_t live) {
    size_t occupied = lines_for(live);
    memset(space.marks, hr_lines.colour, occupied);
    memset(space.marks + occupied, 0, space.top - occupied);
    space.top = occupied;
    space.swept = space.sweep_end = 0;
    hr_lines.marking = false;
    hr_lines.occupied = occupied * HR_LINE_BYTES;
    restart_searches();
}
