/* Slices of files. The owner is an empty array, whose Cleaner unmaps. */
#include "heaprig/cleaner.h"
#include "heaprig/native_memory.h"
#include "heaprig/runtime.h"
#include "slice/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static hr_status map_failure(const char *path) {
    hr_status status = errno == ENOMEM ? HR_OUT_OF_NATIVE_MEMORY : HR_BAD_ARGUMENT;
    return HR_FAIL(status, "cannot map %s: %m", path);
}

static hr_status map_descriptor(int descriptor, const char *path, hr_span *out) {
    struct stat file;
    if (fstat(descriptor, &file) != 0) {
        return map_failure(path);
    }
    if (!S_ISREG(file.st_mode)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "cannot map %s: it is not a regular file", path);
    }
    *out = (hr_span){.length = (size_t)file.st_size, .read_only = true};
    HR_TRY(hr_slice_check_length(out->length));
    if (out->length > 0) {
        out->bytes = mmap(NULL, out->length, PROT_READ, MAP_SHARED, descriptor, 0);
        if (out->bytes == MAP_FAILED) {
            return map_failure(path);
        }
        hr_native_add(HR_NATIVE_MAPPED, out->length);
    }
    return HR_OK;
}

static hr_status map(hr_thread *thread, const char *path, hr_span *out) {
    hr_native_enter(thread);
    /* Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    hr_status status = descriptor < 0 ? map_failure(path) : map_descriptor(descriptor, path, out);
    if (descriptor >= 0) {
        close(descriptor);
    }
    hr_native_leave(thread);
    return status;
}

static void unmap(void *bytes, size_t length) {
    munmap(bytes, length);
    hr_native_subtract(HR_NATIVE_MAPPED, length);
}

/* `result` holds the owner, and then the slice. */
static hr_status map_into(hr_thread *thread, const char *path, hr_handle result) {
    hr_span file;
    hr_status status = map(thread, path, &file);
    if (status == HR_OUT_OF_NATIVE_MEMORY) {
        /* Dead mappings may have used up the process's share. The JDK also tries once more. */
        hr_collect(thread, HR_COLLECT_FULL);
        hr_cleaner_drain(thread);
        status = map(thread, path, &file);
    }
    HR_TRY(status);
    if (file.length == 0) {
        return hr_slice_empty(thread, result);
    }
    status = hr_slice_wrap_native(thread, file, file.length, result, result);
    if (status == HR_OK) {
        status = hr_cleaner_register(thread, hr_slice_owner(result), unmap, file.bytes, file.length,
                                     NULL);
    }
    if (status != HR_OK) {
        unmap(file.bytes, file.length);
    }
    return status;
}

hr_status hr_slice_map_file(hr_thread *thread, const char *path, hr_handle out) {
    hr_ref owner;
    HR_TRY(hr_allocate_array(thread, HR_BYTE, 0, &owner));
    hr_handle result = hr_push(thread, owner);
    return hr_slice_finish(thread, map_into(thread, path, result), result, out);
}
