#include "gc/trace.h"

#include "heap/roots.h"

typedef struct {
    const hr_tracer *tracer;
    hr_live_map map;
    hr_stack pending;
} trace;

static void set_bits(hr_live_map *map, const char *object, size_t size) {
    size_t first = (size_t)(object - map->start) / HR_BIT_BYTES;
    size_t last = first + size / HR_BIT_BYTES - 1;
    uint64_t mask = UINT64_MAX << (first % 64);
    for (size_t word = first / 64; word < last / 64; word++) {
        map->words[word] |= mask;
        mask = UINT64_MAX;
    }
    map->words[last / 64] |= mask & UINT64_MAX >> (63 - last % 64);
    map->live_bytes += size;
}

HR_INLINE void reach(trace *self, char *holder, char *slot, char *target) {
    const hr_tracer *tracer = self->tracer;
    if (target && tracer->edge) {
        tracer->edge(holder, slot, target, tracer->data);
    }
    if (!target || hr_live_map_has(&self->map, target)) {
        return;
    }
    const hr_type *type = hr_type_in(*hr_mark_of(target));
    size_t size = hr_size_of(target, type);
    set_bits(&self->map, target, size);
    if (tracer->object) {
        tracer->object(type, size, tracer->data);
    }
    if (hr_has_slots(type)) {
        hr_stack_push(&self->pending, (uintptr_t)target);
    }
}

static void reach_roots(hr_ref *roots, size_t count, void *data) {
    for (size_t i = 0; i < count; i++) {
        reach(data, NULL, NULL, roots[i].address);
    }
}

hr_live_map hr_trace(const hr_tracer *tracer) {
    hr_region range = hr_memory_range();
    size_t word_count = range.size / HR_BITMAP_WORD_BYTES;
    trace self = {
        .tracer = tracer,
        .map = {hr_table_map_or_abort(word_count * sizeof(uint64_t)), range.start, word_count, 0},
    };
    hr_visit_roots(reach_roots, &self);
    while (self.pending.count != 0) {
        uintptr_t item = hr_stack_pop(&self.pending);
        char *object = hr_item_object(item);
        hr_slots slots = hr_slots_of(item, hr_type_in(*hr_mark_of(object)));
        if (slots.more) {
            hr_stack_push(&self.pending, item + HR_NEXT_PIECE);
        }
        for (uint32_t i = 0; i < slots.count; i++) {
            char *slot = slots.base + slots.offsets[i];
            reach(&self, object, slot, hr_slot_load(slot, hr_active.wide_refs));
        }
    }
    hr_stack_free(&self.pending);
    return self.map;
}

void hr_live_map_free(hr_live_map *map) {
    hr_table_unmap(map->words, map->word_count * sizeof(uint64_t));
}
