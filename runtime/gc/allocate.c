/* What happens when an allocation does not fit in the thread's buffer. */
#include "gc/collect.h"
#include "heap/heap.h"
#include "heap/watch.h"
#include "heaprig/safepoint.h"

static size_t buffer_room(const hr_mutator *mutator) {
    return (uintptr_t)mutator->buffer_end - (uintptr_t)mutator->thread.cursor;
}

uint64_t hr_thread_allocated(const hr_thread *thread) {
    const hr_mutator *self = (const hr_mutator *)thread;
    return self->taken_bytes - buffer_room(self);
}

void hr_buffer_retire(hr_mutator *mutator) {
    mutator->taken_bytes -= buffer_room(mutator);
    mutator->thread.cursor = mutator->thread.limit = mutator->buffer_end = NULL;
}

void hr_fail_allocation(hr_thread *thread, uint32_t nth) {
    hr_mutator_of(thread)->failing_in = nth;
    thread->limit = NULL;
}

static char *out_of_memory(size_t size) {
    hr_set_error("out of heap space: no room for %zu bytes in a heap of %zu", size, hr_heap.limit);
    return NULL;
}

/* Takes new memory for the object. What is left over becomes the buffer, if that is a gain. */
static char *from_collector(hr_mutator *self, size_t size, bool forced) {
    size_t overrun = hr_active.array_length_offset == 8 ? 8 : 0; /* see hr_format */
    hr_region region = hr_heap.collector->take(self, size + overrun, forced);
    if (!region.start) {
        return NULL;
    }
    self->refills++;
    self->taken_bytes += size;
    size_t spare = region.size - size - overrun;
    if (size < HR_BUFFER_BYTES && spare > buffer_room(self)) {
        hr_buffer_retire(self);
        self->taken_bytes += spare;
        self->thread.cursor = region.start + size;
        self->buffer_end = self->thread.cursor + spare;
    }
    return region.start;
}

static char *without_collecting(hr_mutator *self, size_t size) {
    if (size > buffer_room(self)) {
        return from_collector(self, size, false);
    }
    self->thread.cursor += size;
    return self->thread.cursor - size;
}

/* Allocates before the others resume, so that they cannot use up the room that was made. */
static char *after_collecting(hr_mutator *self, size_t size) {
    hr_collection_begin(self);
    hr_collection done = hr_collection_run(self, HR_COLLECT_YOUNG);
    char *memory = from_collector(self, size, true);
    while (!memory && done != HR_COLLECT_COMPACT) {
        done = hr_collection_run(self,
                                 done == HR_COLLECT_YOUNG ? HR_COLLECT_FULL : HR_COLLECT_COMPACT);
        memory = from_collector(self, size, true);
    }
    hr_collection_end(self);
    return memory;
}

static char *allocate(hr_mutator *self, size_t size) {
    for (;;) {
        hr_world_yield(&self->member);
        char *memory = without_collecting(self, size);
        if (memory || !hr_heap.collector->collect) {
            return memory;
        }
        if (hr_world_try_lock(&self->member)) {
            return after_collecting(self, size);
        }
    }
}

/* Making a watch never collects or waits, and leaves that to the thread's next allocation. */
static void relieve_watches(hr_mutator *self) {
    if (self->outruns_cleaner) {
        hr_cleaner_catch_up(&self->thread);
    }
    if (self->crowds_watches) {
        hr_collect(&self->thread, HR_COLLECT_YOUNG);
    }
    self->outruns_cleaner = self->crowds_watches = false;
}

static char *allocate_unformatted(hr_thread *thread, size_t size) {
    hr_mutator *self = hr_mutator_of(thread);
    if (size > hr_heap.limit || (self->failing_in != 0 && --self->failing_in == 0)) {
        return out_of_memory(size);
    }
    if (hr_heap.options.stress != 0) {
        hr_stress_point(thread);
    }
    relieve_watches(self);
    char *memory = allocate(self, size);
    bool counts_allocations = self->failing_in != 0 || hr_heap.options.stress != 0;
    thread->limit = counts_allocations ? NULL : self->buffer_end;
    return memory ? memory : out_of_memory(size);
}

char *hr_allocate_slow(hr_thread *thread, hr_word_pair header, size_t size) {
    char *object = allocate_unformatted(thread, size);
    if (object) {
        hr_format(object, header, size);
    }
    return object;
}

/* Gives an array another type of the same shape, keeping what collections put in its mark word. */
static void retype(char *array, const hr_type *type) {
    uint64_t kept = hr_mark_word((hr_ref){array}) & ((UINT64_C(1) << HR_MARK_TYPE_SHIFT) - 1);
    hr_word_pair header = type->header;
    header[0] |= kept;
    memcpy(array, &header, hr_active.array_length_offset);
}

char *hr_allocate_array_slow(hr_thread *thread, hr_kind element, size_t length) {
    if (length > HR_LAYOUT_MAX_ARRAY_LENGTH) {
        hr_set_error("Requested array size exceeds VM limit: %zu elements", length);
        return NULL;
    }
    const hr_type *type = hr_array_type(element);
    uint32_t count = (uint32_t)length;
    size_t size = hr_layout_array_size(type->array, hr_active.alignment, count);
    char *array = allocate_unformatted(thread, size);
    if (!array) {
        return NULL;
    }
    /* Until it is all zeroes it passes for an array of numbers, which no collection reads. */
    hr_kind harmless = element != HR_REF ? element : hr_active.wide_refs ? HR_LONG : HR_INT;
    size_t zeroed = HR_MIN(size, (size_t)HR_POLL_CHUNK_BYTES);
    hr_format(array, hr_array_type(harmless)->header, zeroed);
    memcpy(array + hr_active.array_length_offset, &count, sizeof count);
    hr_handle handle = hr_push(thread, (hr_ref){array});
    for (; zeroed < size; zeroed += HR_POLL_CHUNK_BYTES) {
        hr_poll(thread);
        memset(hr_get(handle).address + zeroed, 0,
               HR_MIN(size - zeroed, (size_t)HR_POLL_CHUNK_BYTES));
    }
    array = hr_pop(thread, handle).address;
    retype(array, type);
    return array;
}
