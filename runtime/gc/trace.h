/* A plain, one-thread trace of everything that the roots reach, which leaves objects untouched.
 * The world is stopped. */
#ifndef HR_GC_TRACE_H
#define HR_GC_TRACE_H

#include "base/memory.h"
#include "heap/slots.h"

/* One bit for each 8 bytes of the heap's range, set throughout every reachable object. */
enum { HR_BIT_BYTES = 8, HR_BITMAP_WORD_BYTES = 64 * HR_BIT_BYTES };

typedef struct {
    uint64_t *words;
    char *start;
    size_t word_count;
    size_t live_bytes;
} hr_live_map;

/* Either callback may be NULL. */
typedef struct {
    /* Each reference that is not null, before it is followed. A root has no holder or slot. */
    void (*edge)(char *holder, char *slot, char *target, void *data);
    void (*object)(const hr_type *type, size_t size, void *data); /* once for each */
    void *data;
} hr_tracer;

hr_live_map hr_trace(const hr_tracer *tracer);
void hr_live_map_free(hr_live_map *map);

HR_INLINE bool hr_live_map_has(const hr_live_map *map, const char *address) {
    size_t bit = (size_t)(address - map->start) / HR_BIT_BYTES;
    return (map->words[bit / 64] >> (bit % 64) & 1) != 0;
}

#endif
