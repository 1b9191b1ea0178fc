#include "direct/channel.h"

#include "direct/block.h"
#include "direct/range.h"
#include "direct/stash.h"
#include "heaprig/direct.h"
#include "heaprig/object.h"
#include "unsafe/chunks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* A thread's copy of the array's bytes, at thread->parts[HR_PART_DIRECT]. */
typedef struct staging {
    struct staging *next;   /* under list_lock */
    pthread_mutex_t in_use; /* guards the rest; others only try it */
    hr_direct_block block;
    size_t capacity;
} staging;

typedef enum { READ, WRITE } direction;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static staging *stagings;

static void release(staging *self) {
    if (self->block.base) {
        hr_stash_put(self->block.base, self->block.shape);
        self->block.base = NULL;
    }
}

void hr_channel_release_idle(void) {
    pthread_mutex_lock(&list_lock);
    for (staging *each = stagings; each; each = each->next) {
        if (pthread_mutex_trylock(&each->in_use) == 0) {
            release(each);
            pthread_mutex_unlock(&each->in_use);
        }
    }
    pthread_mutex_unlock(&list_lock);
}

void hr_channel_detach(hr_thread *thread) {
    staging *own = thread->parts[HR_PART_DIRECT];
    if (own) {
        pthread_mutex_lock(&list_lock);
        staging **link = &stagings;
        while (*link != own) {
            link = &(*link)->next;
        }
        *link = own->next;
        pthread_mutex_unlock(&list_lock);
        release(own);
        free(own);
    }
}

static staging *staging_of(hr_thread *thread) {
    staging *own = thread->parts[HR_PART_DIRECT];
    if (!own && (own = malloc(sizeof *own))) {
        pthread_mutex_lock(&list_lock);
        *own = (staging){.next = stagings, .in_use = PTHREAD_MUTEX_INITIALIZER};
        thread->parts[HR_PART_DIRECT] = stagings = own;
        pthread_mutex_unlock(&list_lock);
    }
    return own;
}

static hr_status enlarge(hr_thread *thread, staging *own, size_t length) {
    release(own);
    hr_direct_block block;
    HR_TRY(hr_direct_block_allocate(thread, length, &block));
    own->block = block;
    own->capacity = length;
    return HR_OK;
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
    staging *own = staging_of(thread);
    if (!own) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory for a thread's I/O buffer");
    }
    pthread_mutex_lock(&own->in_use);
    hr_status status =
        own->block.base && own->capacity >= length ? HR_OK : enlarge(thread, own, length);
    if (status != HR_OK) {
        pthread_mutex_unlock(&own->in_use);
        return status;
    }
    size_t start = hr_array_type(HR_BYTE)->array.base_offset + offset;
    char *staged = own->block.address;
    if (way == WRITE) {
        hr_chunked_copy(thread, buffer, start, (hr_handle){0}, (uintptr_t)staged, length);
    }
    int error = call(thread, way, descriptor, staged, length, result);
    if (way == READ && *result > 0) {
        hr_chunked_copy(thread, (hr_handle){0}, (uintptr_t)staged, buffer, start, (size_t)*result);
    }
    pthread_mutex_unlock(&own->in_use);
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
