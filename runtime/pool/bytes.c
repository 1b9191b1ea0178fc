/* Reaching the bytes of a buffer of any kind. */
#include "base/numbers.h"
#include "direct/range.h"
#include "heaprig/safepoint.h"
#include "pool/cells.h"
#include "pool/count.h"
#include "pool/size_class.h"

#include <string.h>

/* Bytes that lie side by side in one cell's memory. */
typedef struct {
    hr_pool_cell *owner;
    char *address;
    size_t length;
} run;

static const hr_composite_part *part_at(const hr_pool_cell *composite, size_t index) {
    const hr_composite_part *parts = composite->composite.parts;
    size_t low = 0;
    size_t high = composite->composite.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (parts[middle].end <= index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &parts[low];
}

/* The run of at most `length` bytes that starts at `offset` in a live buffer. Whatever it passes
 * through may have been released too often, so each step is checked. */
HR_INLINE hr_status locate(hr_buffer_id id, size_t offset, size_t length, run *out) {
    hr_pool_cell *cell = hr_pool_cell_of(id.cell);
    while (cell->kind == HR_CELL_COMPOSITE) {
        const hr_composite_part *part = part_at(cell, offset);
        HR_TRY(hr_buffer_check_live(hr_buffer_id_of(part->buffer)));
        size_t left = part->end - offset;
        length = HR_MIN(length, left);
        offset = part->buffer.offset + part->buffer.length - left;
        cell = hr_pool_cell_of(part->buffer.cell);
    }
    if (cell->kind == HR_CELL_DERIVED) {
        HR_TRY(hr_buffer_check_live(
            (hr_buffer_id){cell->derived.root, cell->derived.root_generation}));
        cell = hr_pool_cell_of(cell->derived.root);
    }
    *out = (run){cell, cell->head.memory + offset, length};
    return HR_OK;
}

hr_status hr_buffer_refuse_range(hr_buffer_id id, size_t offset, size_t length, size_t size) {
    HR_TRY(hr_buffer_check_live(id));
    return hr_check_range(offset, length, size);
}

/* A call would cost more than the rest of an access to one byte. */
static void move_bytes(char *target, const char *source, size_t length) {
    if (length == 1) {
        *target = *source;
    } else {
        memmove(target, source, length);
    }
}

/* Exactly one of `target` and `source` is given. */
HR_INLINE hr_status transfer(hr_buffer_id id, size_t offset, char *target, const char *source,
                             size_t length, hr_site site) {
    hr_buffer_note_use(id, target ? "get" : "set", site);
    HR_TRY(hr_buffer_check_live(id));
    run found;
    for (size_t done = 0; done < length; done += found.length) {
        HR_TRY(locate(id, offset + done, length - done, &found));
        move_bytes(target ? target + done : found.address, target ? found.address : source + done,
                   found.length);
    }
    return HR_OK;
}

hr_status hr_buffer_get_slow(hr_buffer_id id, size_t offset, void *target, size_t length,
                             hr_site site) {
    return transfer(id, offset, target, NULL, length, site);
}

hr_status hr_buffer_set_slow(hr_buffer_id id, size_t offset, const void *source, size_t length,
                             hr_site site) {
    return transfer(id, offset, NULL, source, length, site);
}

static hr_status locate_whole(hr_buffer_id id, size_t offset, size_t length, run *out) {
    HR_TRY(hr_buffer_check_live(id));
    HR_TRY(locate(id, offset, length, out));
    return out->length == length
               ? HR_OK
               : HR_FAIL(HR_BAD_ARGUMENT, "the buffer lies in several parts; slice or copy it");
}

char *hr_buffer_address_slow(hr_buffer_id id, size_t offset, size_t length, hr_status *failure,
                             hr_site site) {
    run found;
    hr_buffer_note_use(id, "address", site);
    *failure = locate_whole(id, offset, length, &found);
    return *failure == HR_OK ? found.address : NULL;
}

hr_status hr_buffer_size_class(hr_buffer buffer, hr_size_class *out) {
    run found;
    HR_TRY(locate_whole(hr_buffer_id_of(buffer), buffer.offset, buffer.length, &found));
    *out = found.owner->kind == HR_CELL_BLOCK
               ? hr_pool_size_class(hr_bin_bytes(found.owner->bin))
               : (hr_size_class){HR_POOL_CLASSES, found.owner->malloc_bytes, HR_SIZE_HUGE};
    return HR_OK;
}

static hr_status fill_copy(hr_thread *thread, hr_buffer original, hr_buffer copy, hr_site site) {
    for (size_t done = 0; done == 0 || done < copy.length; done += HR_POLL_CHUNK_BYTES) {
        size_t left = copy.length - done;
        HR_TRY((hr_buffer_get_bytes)(original, done, copy.cell->memory + done,
                                     HR_MIN(left, (size_t)HR_POLL_CHUNK_BYTES), site));
        hr_poll(thread);
    }
    return HR_OK;
}

hr_status(hr_buffer_copy)(hr_thread *thread, hr_buffer buffer, hr_buffer *out, hr_site site) {
    HR_TRY(hr_buffer_check_live(hr_buffer_id_of(buffer)));
    hr_buffer copy;
    HR_TRY(hr_pool_cell_of(buffer.cell)->kind == HR_CELL_UNPOOLED
               ? (hr_unpooled_allocate)(thread, buffer.length, &copy, site)
               : (hr_pool_allocate)(thread, buffer.length, &copy, site));
    hr_status status = fill_copy(thread, buffer, copy, site);
    if (status != HR_OK) {
        HR_TRY((hr_buffer_release)(thread, copy, NULL, site));
        return status;
    }
    *out = copy;
    return HR_OK;
}
