#include "gc/lines.h"

#include "base/wait.h"
#include "heap/heap.h"

#define GRANULE_LINES (HR_GRANULE / HR_LINE_BYTES)

enum {
    SWEEP_STEP = 2 * HR_BLOCK_LINES,
    SPARSEST_BLOCK = HR_BLOCK_LINES / 16, /* fewer free lines are not worth their cache misses */
    LONGEST_SEARCH = 512, /* in blocks or holes, before it settles for the top of the space */
    BLOCK_WORDS = HR_BLOCK_LINES / 64,
    RUN_CLASSES = 40,
};

typedef uint8_t sixteen_marks __attribute__((vector_size(16), may_alias));

hr_lines_state hr_lines;

/* All positions are line numbers. Under the lock, or with the world stopped. */
static struct {
    hr_spin_lock lock;
    char *start;
    uint8_t *marks;
    size_t count;
    size_t top;          /* lines from here on are free */
    size_t high_water;   /* lines from here on are not committed */
    size_t lowest_taken; /* since the latest marking */
    size_t swept;
    size_t sweep_end;
    size_t unreleased; /* where hr_lines_release goes on, downward */
    size_t next_block;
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
    };
}

void hr_lines_stop(void) {
    hr_table_unmap(space.marks, space.count);
}

static uint8_t surviving_marks(void) {
    return hr_lines.spared | HR_PAINTED;
}

static void poison_dead(size_t end) {
    for (size_t line = space.swept; line < end; line++) {
        if (space.marks[line] != 0 && (space.marks[line] & surviving_marks()) == 0) {
            hr_memory_poison(region_of(line, 1));
        }
    }
}

HR_INLINE size_t sum_of(sixteen_marks counts) {
    size_t total = 0;
    for (size_t i = 0; i < sizeof counts; i++) {
        total += counts[i];
    }
    return total;
}

static size_t count_free_in_block(size_t first) {
    const sixteen_marks *marks = (const sixteen_marks *)(void *)(space.marks + first);
    sixteen_marks counts = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < HR_BLOCK_LINES / sizeof counts; i++) {
        counts -= (sixteen_marks)(marks[i] == 0);
    }
    return sum_of(counts);
}

/* Returns how many lines it freed. A barrier may read a live line's mark meanwhile, but asks only
 * whether it is recent, which it is neither before nor after. */
__attribute__((no_sanitize("thread"))) static size_t sweep_step(size_t first) {
    sixteen_marks *marks = (sixteen_marks *)(void *)(space.marks + first);
    const uint8_t surviving = surviving_marks();
    sixteen_marks counts = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < SWEEP_STEP / sizeof counts; i++) {
        sixteen_marks free_after = (sixteen_marks)((marks[i] & surviving) == 0);
        counts += (sixteen_marks)(marks[i] == 0) - free_after;
        marks[i] = ~free_after & HR_TENURED;
    }
    return sum_of(counts);
}

static void sweep_to(size_t end) {
    for (end = HR_MIN(end, space.sweep_end); space.swept < end; space.swept += SWEEP_STEP) {
        if (hr_heap.options.stress != 0) {
            poison_dead(space.swept + SWEEP_STEP);
        }
        hr_lines.occupied -= sweep_step(space.swept) * HR_LINE_BYTES;
    }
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

static uint8_t mark_for_taken(void) {
    return hr_lines.marking ? HR_FRESH : HR_RECENT;
}

/* `taken` of the `count` lines from `first` have just been marked. Releases the lock. */
static void finish_taking(size_t first, size_t count, size_t taken) {
    space.lowest_taken = HR_MIN(space.lowest_taken, first);
    space.top = HR_MAX(space.top, first + count);
    space.high_water = HR_MAX(space.high_water, space.top);
    hr_spin_release(&space.lock);
    hr_lines.occupied += taken * HR_LINE_BYTES;
    hr_lines.taken += taken * HR_LINE_BYTES;
    hr_memory_commit(region_of(first, count));
}

/* The first line past everything that is occupied or unswept, as a multiple of `unit`. */
static size_t untouched(size_t unit) {
    return hr_round_up(HR_MAX(space.top, space.sweep_end), unit);
}

/* Returns the first line of a free run, or SIZE_MAX. */
static size_t find_run(size_t length, size_t end) {
    size_t *at = &space.search[63 - __builtin_clzll(length)];
    for (size_t tries = 0; *at + length <= end; tries++) {
        if (tries >= LONGEST_SEARCH && untouched(1) + length <= end) {
            return untouched(1);
        }
        size_t window = HR_MIN(end - *at, (size_t)HR_BLOCK_LINES);
        sweep_to(*at + window + length);
        const uint8_t *vacant = memchr(space.marks + *at, 0, window);
        *at = vacant ? (size_t)(vacant - space.marks) : *at + window;
        if (vacant && *at + length <= end) {
            size_t found = free_run(*at, length);
            *at += found;
            if (found == length) {
                return *at - length;
            }
        }
    }
    return SIZE_MAX;
}

static hr_region take_run(size_t length, size_t end) {
    hr_spin_acquire(&space.lock);
    size_t first = find_run(length, end);
    if (first == SIZE_MAX) {
        hr_spin_release(&space.lock);
        return (hr_region){0};
    }
    memset(space.marks + first, mark_for_taken(), length);
    finish_taking(first, length, length);
    return region_of(first, length);
}

/* Returns the first line of a block that has room, or SIZE_MAX, and counts its free lines. */
static size_t find_block(size_t end, size_t *vacant) {
    for (size_t tries = 0; space.next_block + HR_BLOCK_LINES <= end; tries++) {
        if (tries >= LONGEST_SEARCH && untouched(HR_BLOCK_LINES) + HR_BLOCK_LINES <= end) {
            *vacant = HR_BLOCK_LINES;
            return untouched(HR_BLOCK_LINES);
        }
        size_t first = space.next_block;
        space.next_block += HR_BLOCK_LINES;
        sweep_to(space.next_block);
        *vacant = count_free_in_block(first);
        if (*vacant >= SPARSEST_BLOCK) {
            return first;
        }
    }
    return SIZE_MAX;
}

/* Marks the free lines among 64, and returns a bit for each. Others may be reading the rest. */
static uint64_t take_free_lines(size_t first) {
    uint64_t *marks = (uint64_t *)(void *)(space.marks + first);
    uint64_t bits = 0;
    for (unsigned i = 0; i < 8; i++) {
        uint64_t vacant = ~(marks[i] + 15 * HR_EACH_BYTE) >> 4 & HR_EACH_BYTE;
        __atomic_store_n(&marks[i], marks[i] | vacant * mark_for_taken(), __ATOMIC_RELAXED);
        bits |= (vacant * UINT64_C(0x0102040810204080) >> 56) << (8 * i);
    }
    return bits;
}

static bool take_block(hr_holes *holes, size_t end) {
    hr_spin_acquire(&space.lock);
    size_t vacant;
    size_t first = find_block(end, &vacant);
    if (first == SIZE_MAX) {
        hr_spin_release(&space.lock);
        return false;
    }
    if (vacant == HR_BLOCK_LINES) {
        memset(space.marks + first, mark_for_taken(), HR_BLOCK_LINES);
        memset(holes->vacant, 0xff, sizeof holes->vacant);
    } else {
        for (size_t i = 0; i < BLOCK_WORDS; i++) {
            holes->vacant[i] = take_free_lines(first + 64 * i);
        }
    }
    holes->block = region_of(first, 0).start;
    holes->words_left = BLOCK_WORDS;
    finish_taking(first, HR_BLOCK_LINES, vacant);
    return true;
}

/* Removes the next hole, or the first words of it that make `most` lines. Empty at the end. */
static hr_region next_hole(hr_holes *holes, size_t most) {
    uint64_t *const end = holes->vacant + BLOCK_WORDS;
    uint64_t *word = end - holes->words_left;
    while (word != end && *word == 0) {
        word++;
    }
    holes->words_left = (uint32_t)(end - word);
    if (word == end) {
        return (hr_region){0};
    }
    size_t bit = (size_t)__builtin_ctzll(*word);
    char *start = holes->block + ((size_t)(word - holes->vacant) * 64 + bit) * HR_LINE_BYTES;
    size_t length = 0;
    do {
        uint64_t carried = *word + (UINT64_C(1) << bit); /* clears the run, and sets the next bit */
        *word &= carried;
        length += (carried == 0 ? 64 : (size_t)__builtin_ctzll(carried)) - bit;
        if (carried != 0) {
            break;
        }
        bit = 0;
    } while (++word != end && (*word & 1) && length < most);
    return (hr_region){start, length * HR_LINE_BYTES};
}

/* A small object passes over holes that are too small for it, but not over more than its size. */
hr_region hr_lines_take(hr_holes *holes, size_t least, size_t most, size_t capacity) {
    size_t end = capacity / HR_LINE_BYTES;
    for (size_t passed = 0; passed < least && least <= HR_SMALL_OBJECT + sizeof(uint64_t);) {
        hr_region hole = next_hole(holes, lines_for(most));
        if (hole.size >= least) {
            return hole;
        }
        if (!hole.start && !take_block(holes, end)) {
            break;
        }
        passed += hole.size;
    }
    return take_run(lines_for(least), end);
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

void hr_lines_begin_marking(bool minor) {
    hr_lines.spared = minor ? HR_FRESH | HR_TENURED : HR_FRESH;
    hr_lines.marking = true;
}

/* Lines from `first` on may have been freed. */
static void restart_searches(size_t first) {
    for (size_t i = 0; i < RUN_CLASSES; i++) {
        space.search[i] = HR_MIN(space.search[i], first);
    }
    space.next_block = HR_MIN(space.next_block, first);
    space.lowest_taken = space.top;
    space.unreleased = hr_round_up(space.high_water, GRANULE_LINES);
}

void hr_lines_end_marking(void) {
    hr_lines.marking = false;
    space.swept = hr_lines_marking_is_minor() ? hr_round_down(space.lowest_taken, SWEEP_STEP) : 0;
    space.sweep_end = hr_round_up(space.top, SWEEP_STEP);
    restart_searches(space.swept);
}

bool hr_lines_sweep(size_t bytes) {
    sweep_to(space.swept + HR_MIN(bytes / HR_LINE_BYTES, space.count));
    if (space.swept >= space.sweep_end) {
        space.swept = space.sweep_end = 0;
    }
    return space.sweep_end == 0;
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
            size_t marks_end = HR_MIN(hr_round_up(end, HR_GRANULE), space.count);
            hr_table_discard(
                (hr_region){(char *)space.marks + space.unreleased,
                            space.unreleased < end ? marks_end - space.unreleased : 0});
            space.high_water = HR_MIN(space.high_water, space.unreleased);
            space.top = HR_MIN(space.top, space.unreleased);
        }
        space.unreleased -= space.unreleased == end ? GRANULE_LINES : 0;
    }
    return space.unreleased <= floor;
}

void hr_lines_reset(size_t live) {
    size_t occupied = lines_for(live);
    memset(space.marks, HR_TENURED, occupied);
    memset(space.marks + occupied, 0, space.top - occupied);
    hr_memory_commit(region_of(0, occupied)); /* objects may have slid into returned memory */
    space.top = occupied;
    space.swept = space.sweep_end = 0;
    hr_lines.marking = false;
    hr_lines.occupied = occupied * HR_LINE_BYTES;
    restart_searches(0);
}
