/* Sums for each call stack, which a preloaded library keeps in memory that it shares with the
 * harness. All of a sample's threads and processes can use one table, and it outlasts them however
 * they end. Such a library compiles stacks.c in and links with -static-libgcc, whose unwinder needs
 * no frame pointers. */
#ifndef HR_PROCESS_HELPERS_STACKS_H
#define HR_PROCESS_HELPERS_STACKS_H

#include <stdint.h>

enum { HR_MOST_FRAMES = 64, HR_MOST_STACKS = 1 << 15, HR_MOST_OBJECTS = 512 };

typedef struct {
    uint32_t object;  /* its row of `objects` */
    uint32_t address; /* one of that file's own, inside the instruction */
} hr_code_address;

typedef struct {
    _Atomic uint64_t sums[2]; /* of whatever the library counts */
    uint32_t depth;
    hr_code_address frames[HR_MOST_FRAMES]; /* the innermost first */
} hr_stack;

/* Zeroed memory is an empty table. Its first object is "", for code that is in no file. Its first
 * stack has no frames, and stands for all that found no room. */
typedef struct {
    _Atomic uint32_t last_object, last_stack;
    _Atomic uint32_t by_hash[2 * HR_MOST_STACKS];
    char objects[HR_MOST_OBJECTS][1024];
    hr_stack stacks[HR_MOST_STACKS];
} hr_stack_table;

static inline uint32_t hr_stack_count(const hr_stack_table *table) {
    return table->last_stack < HR_MOST_STACKS ? table->last_stack + 1 : HR_MOST_STACKS;
}

/* The calling thread's stack. It ends with the library's function that the program called or, in
 * the library's signal handler, with the interrupted instruction. It neither allocates nor locks.
 */
hr_stack *hr_stack_here(hr_stack_table *table);

/* Zeroes all sums. */
void hr_stacks_reset(hr_stack_table *table);

#endif
