#include "direct/channel.h"

#include "base/stack.h"
#include "direct/block.h"
#include "direct/range.h"
#include "direct/stash.h"
#include "heaprig/direct.h"
#include "heaprig/object.h"
#include "heaprig/safepoint.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* A thread's copy of the array's bytes, at thread->parts[HR_PART_DIRECT]. */
typedef struct {
    hr_direct_block block;
    size_t capacity;
} staging;

typedef enum { READ, WRITE } direction;

void hr_channel_detach(hr_thread *thread) {
    staging *own = thread->parts[HR_PART_DIRECT];
    if (own) {
        hr_stash_put(own->block.base, own->block.shape);
        free(own);
        thread->parts[HR_PART_DIRECT] = NULL;
    }
}

static hr_status stage(hr_thread *thread, size_t length, char **out) {
    staging *own = thread->parts[HR_PART_DIRECT];
    if (!own || own->capacity < length) {
        hr_channel_detach(thread);
        hr_direct_block block;
        HR_TRY(hr_direct_block_allocate(thread, length, &block));
        if (!(own = malloc(sizeof *own))) {
            hr_stash_put(block.base, block.shape);
            return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory for a thread's I/O buffer");
        }
        *own = (staging){block, length};
        thread->parts[HR_PART_DIRECT] = own;
    }
    *out = own->block.address;
    return HR_OK;
}

static void copy_polling(hr_thread *thread, direction way, hr_handle array, size_t offset,
                         char *staged, size_t length) {
    size_t start = hr_array_type(HR_BYTE)->array.base_offset + offset;
    for (size_t done = 0; done < length; done += HR_POLL_CHUNK_BYTES) {
        size_t count = HR_MIN(length - done, (size_t)HR_POLL_CHUNK_BYTES);
        char *elements = hr_get(array).address + start + done;
        if (way == READ) {
            memcpy(elements, staged + done, count);
        } else {
            memcpy(staged + done, elements, count);
        }
        hr_poll(thread);
    }
}

/* Returns the call's errno, which waiting for a stop may overwrite. */
static int call(hr_thread *thread, direction way, int descriptor, char *address, size_t length,
                ssize_t *result) {
    hr_native_enter(thread);
    *result = way == READ ? read(descriptor, address, length) : write(descriptor, address, length);
    int error = errno;
    hr_native_leave(thread);
    return error;
}

static hr_status transfer(hr_thread *thread, direction way, int descriptor, hr_handle buffer,
                          size_t offset, size_t length, ssize_t *result) {
    hr_ref object = hr_get(buffer);
    if (hr_is_direct(object)) {
        char *address = hr_direct_address(object);
        if (!address) {
            return HR_FAIL(HR_BAD_STATE, "the direct buffer has been cleaned");
        }
        HR_TRY(hr_check_range(offset, length, hr_direct_capacity(object)));
        errno = call(thread, way, descriptor, address + offset, length, result);
        return HR_OK;
    }
    if (hr_is_null(object) || hr_type_of(object) != hr_array_type(HR_BYTE)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a channel needs a direct buffer or a byte array");
    }
    HR_TRY(hr_check_range(offset, length, hr_array_length(object)));
    char *staged;
    HR_TRY(stage(thread, length, &staged));
    if (way == WRITE) {
        copy_polling(thread, WRITE, buffer, offset, staged, length);
    }
    int error = call(thread, way, descriptor, staged, length, result);
    if (way == READ && *result > 0) {
        copy_polling(thread, READ, buffer, offset, staged, (size_t)*result);
    }
    errno = error;
    return HR_OK;
}

hr_status hr_channel_read(hr_thread *thread, int descriptor, hr_handle buffer, size_t offset,
                          size_t length, ssize_t *result) {
    return transfer(thread, READ, descriptor, buffer, offset, length, result);
}

hr_status hr_channel_write(hr_thread *thread, int descriptor, hr_handle buffer, size_t offset,
                           size_t length, ssize_t *result) {
    return transfer(thread, WRITE, descriptor, buffer, offset, length, result);
}
