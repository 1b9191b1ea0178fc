/* An arena for each thread. It cuts blocks from a chunk, one after another, and starts the chunk
 * over when all of them are dead. A block too large for a chunk comes from malloc. */
#include <stdint.h>
#include <stdlib.h>

enum { ARENA_CHUNK = 256 << 10, ARENA_LARGEST = 64 << 10 };

typedef struct arena_chunk {
    struct arena_chunk *next_spare;
    uint32_t used, alive;
} arena_chunk;

static _Thread_local arena_chunk *arena_current, *arena_spares;

static inline void *arena_allocate(size_t bytes) {
    if (bytes > ARENA_LARGEST) {
        return malloc(bytes);
    }
    arena_chunk *chunk = arena_current;
    if (!chunk || chunk->used + bytes > ARENA_CHUNK) {
        chunk = arena_spares ? arena_spares : aligned_alloc(ARENA_CHUNK, ARENA_CHUNK);
        if (!chunk) {
            return NULL;
        }
        arena_spares = arena_spares ? chunk->next_spare : NULL;
        *(arena_current = chunk) = (arena_chunk){.used = sizeof *chunk};
    }
    char *block = (char *)chunk + chunk->used;
    chunk->used += ((uint32_t)bytes + 7) / 8 * 8;
    chunk->alive++;
    return block;
}

static inline void arena_free(void *block, size_t bytes) {
    arena_chunk *chunk = (void *)((char *)block - (uintptr_t)block % ARENA_CHUNK);
    if (bytes > ARENA_LARGEST) {
        free(block);
    } else if (--chunk->alive == 0 && chunk == arena_current) {
        chunk->used = sizeof *chunk;
    } else if (chunk->alive == 0) {
        chunk->next_spare = arena_spares;
        arena_spares = chunk;
    }
}

#define HR_STRATEGY_DESCRIPTION "An arena for each thread, which reuses a chunk once it is empty"
#define HR_STRATEGY_THREADS HR_OWN_THREAD
#define HR_STRATEGY_ALLOCATE(bytes) arena_allocate(bytes)
#define HR_STRATEGY_FREE_SIZED(block, bytes) arena_free(block, bytes)
