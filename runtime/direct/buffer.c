/* The heap object of a direct buffer or view. */
#include "heaprig/direct.h"

#include "direct/block.h"
#include "direct/channel.h"
#include "direct/range.h"
#include "direct/stash.h"
#include "heaprig/cleaner.h"
#include "heaprig/object.h"
#include "safepoint/part.h"

#include <inttypes.h>

static const char spec[] = "ref,long,long,long,long";

static const hr_type *type;
uint32_t hr_direct_offsets[HR_DIRECT_FIELD_COUNT];

static void store(hr_ref buffer, hr_direct_field field, uint64_t value) {
    __atomic_store_n((uint64_t *)(void *)(buffer.address + hr_direct_offsets[field]), value,
                     __ATOMIC_RELAXED);
}

static hr_status check_is_direct(hr_ref object) {
    return hr_is_direct(object) ? HR_OK : HR_FAIL(HR_BAD_ARGUMENT, "buffer is non-direct");
}

static hr_status wrap(hr_thread *thread, const hr_direct_block *block, size_t capacity,
                      hr_handle out) {
    hr_ref buffer;
    hr_cleanable cleanable;
    HR_TRY(hr_allocate(thread, type, &buffer));
    HR_TRY(
        hr_cleaner_register(thread, buffer, hr_stash_put, block->base, block->shape, &cleanable));
    store(buffer, HR_DIRECT_CAPACITY, capacity);
    store(buffer, HR_DIRECT_ADDRESS, (uintptr_t)block->address);
    store(buffer, HR_DIRECT_WATCH, (uintptr_t)cleanable.watch);
    store(buffer, HR_DIRECT_GENERATION, cleanable.generation);
    hr_set(out, buffer);
    return HR_OK;
}

hr_status hr_direct_allocate(hr_thread *thread, int64_t capacity, hr_handle out) {
    if (capacity < 0) {
        return HR_FAIL(HR_BAD_ARGUMENT, "capacity < 0: (%" PRId64 " < 0)", capacity);
    }
    if (capacity > INT32_MAX) {
        return HR_FAIL(HR_BAD_ARGUMENT, "capacity > %d: (%" PRId64 ")", INT32_MAX, capacity);
    }
    hr_direct_block block;
    HR_TRY(hr_direct_block_allocate(thread, (size_t)capacity, &block));
    hr_status status = wrap(thread, &block, (size_t)capacity, out);
    if (status != HR_OK) {
        hr_stash_put(block.base, block.shape);
    }
    return status;
}

hr_status hr_direct_slice(hr_thread *thread, hr_handle buffer, size_t offset, size_t length,
                          hr_handle out) {
    HR_TRY(check_is_direct(hr_get(buffer)));
    HR_TRY(hr_check_range(offset, length, hr_direct_capacity(hr_get(buffer))));
    hr_ref view;
    HR_TRY(hr_allocate(thread, type, &view));
    hr_ref source = hr_get(buffer);
    hr_ref owner = hr_direct_owner(source);
    hr_store_ref(thread, view, hr_direct_offsets[HR_DIRECT_OWNER],
                 hr_is_null(owner) ? source : owner);
    store(view, HR_DIRECT_ADDRESS,
          offset + (hr_is_null(owner) ? 0 : hr_direct_load(source, HR_DIRECT_ADDRESS)));
    store(view, HR_DIRECT_CAPACITY, length);
    hr_set(out, view);
    return HR_OK;
}

hr_status hr_direct_duplicate(hr_thread *thread, hr_handle buffer, hr_handle out) {
    HR_TRY(check_is_direct(hr_get(buffer)));
    return hr_direct_slice(thread, buffer, 0, hr_direct_capacity(hr_get(buffer)), out);
}

hr_status hr_direct_clean(hr_ref buffer) {
    HR_TRY(check_is_direct(buffer));
    if (!hr_is_null(hr_direct_owner(buffer))) {
        return HR_FAIL(HR_BAD_ARGUMENT, "duplicate or slice");
    }
    store(buffer, HR_DIRECT_ADDRESS, 0);
    hr_clean((hr_cleanable){(struct hr_watch *)(uintptr_t)hr_direct_load(buffer, HR_DIRECT_WATCH),
                            hr_direct_load(buffer, HR_DIRECT_GENERATION)});
    return HR_OK;
}

bool hr_is_direct(hr_ref object) {
    return !hr_is_null(object) && hr_type_of(object) == type;
}

static hr_status start(void) {
    HR_TRY(hr_type_define("DirectByteBuffer", spec, &type));
    for (uint32_t field = 0; field < HR_DIRECT_FIELD_COUNT; field++) {
        hr_direct_offsets[field] = hr_field_offset(type, field);
    }
    hr_direct_block_start();
    return HR_OK;
}

static hr_status attach(hr_thread *thread) {
    thread->parts[HR_PART_DIRECT] = NULL;
    hr_stash_open();
    return HR_OK;
}

static void detach(hr_thread *thread) {
    hr_channel_detach(thread);
    hr_stash_close();
}

__attribute__((constructor)) static void register_part(void) {
    static const hr_part part = {start, attach, detach, hr_direct_block_stop};
    hr_part_register(HR_PART_DIRECT, &part);
}
