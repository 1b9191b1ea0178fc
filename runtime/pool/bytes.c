/* Reaching the bytes of a buffer of any kind. */
#include "direct/range.h"
#include "heaprig/safepoint.h"
#include "pool/cells.h"
#include "pool/central.h"
#include "pool/count.h"

#include <string.h>

/* Bytes that lie side by side in one cell's memory. */
typedef struct {
    hr_cell *owner;
    char *address;
    size_t length;
} run;

static const hr_composite_part *part_at(const hr_cell *composite, size_t index) {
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

/* The run of at most `length` bytes that starts at `index` in a live buffer. Whatever it passes
 * through may have been released too often, so each step is checked. */
static hr_status locate(hr_buffer buffer, size_t index, size_t length, run *out) {
    hr_cell *cell = hr_cell_of(buffer.cell);
    size_t offset = buffer.offset + index;
    while (cell->kind == HR_CELL_COMPOSITE) {
        const hr_composite_part *part = part_at(cell, offset);
        HR_TRY(hr_buffer_check_live(part->buffer));
        size_t left = part->end - offset;
        length = length < left ? length : left;
        offset = part->buffer.offset + part->buffer.length - left;
        cell = hr_cell_of(part->buffer.cell);
    }
    if (cell->kind == HR_CELL_DERIVED) {
        HR_TRY(hr_buffer_check_live(
            hr_cell_reference(cell->derived.root, cell->derived.root_generation)));
        cell = cell->derived.root;
    }
    *out = (run){cell, cell->head.memory + offset, length};
    return HR_OK;
}

/* Exactly one of `target` and `source` is given. */
static hr_status transfer(hr_buffer buffer, size_t index, char *target, const char *source,
                          size_t length, hr_site site) {
    HR_TRY(hr_buffer_use(buffer, target ? "get" : "set", site));
    HR_TRY(hr_check_range(index, length, buffer.length));
    run found;
    for (size_t done = 0; done < length; done += found.length) {
        HR_TRY(locate(buffer, index + done, length - done, &found));
        if (target) {
            memmove(target + done, found.address, found.length);
        } else {
            memmove(found.address, source + done, found.length);
        }
    }
    return HR_OK;
}

hr_status(hr_buffer_get_bytes)(hr_buffer buffer, size_t index, void *target, size_t length,
                               hr_site site) {
    return transfer(buffer, index, target, NULL, length, site);
}

hr_status(hr_buffer_set_bytes)(hr_buffer buffer, size_t index, const void *source, size_t length,
                               hr_site site) {
    return transfer(buffer, index, NULL, source, length, site);
}

static hr_status locate_whole(hr_buffer buffer, run *out) {
    HR_TRY(locate(buffer, 0, buffer.length, out));
    return out->length == buffer.length
               ? HR_OK
               : HR_FAIL(HR_BAD_ARGUMENT, "the buffer lies in several parts; slice or copy it");
}

hr_status hr_buffer_address_slow(hr_buffer buffer, char **out, hr_site site) {
    run found;
    HR_TRY(hr_buffer_use(buffer, "address", site));
    HR_TRY(locate_whole(buffer, &found));
    *out = found.address;
    return HR_OK;
}

hr_status hr_buffer_size_class(hr_buffer buffer, hr_size_class *out) {
    run found;
    HR_TRY(hr_buffer_check_live(buffer));
    HR_TRY(locate_whole(buffer, &found));
    *out = found.owner->kind == HR_CELL_BLOCK
               ? hr_pool_size_class(hr_bin_bytes(found.owner->bin))
               : (hr_size_class){HR_POOL_CLASSES, found.owner->malloc_bytes, HR_SIZE_HUGE};
    return HR_OK;
}

static hr_status fill_copy(hr_thread *thread, hr_buffer original, hr_buffer copy, hr_site site) {
    for (size_t done = 0; done == 0 || done < copy.length; done += HR_POLL_CHUNK_BYTES) {
        size_t left = copy.length - done;
        HR_TRY(transfer(original, done, copy.cell->memory + done, NULL,
                        left < HR_POLL_CHUNK_BYTES ? left : HR_POLL_CHUNK_BYTES, site));
        hr_poll(thread);
    }
    return HR_OK;
}

hr_status(hr_buffer_copy)(hr_thread *thread, hr_buffer buffer, hr_buffer *out, hr_site site) {
    HR_TRY(hr_buffer_check_live(buffer));
    hr_buffer copy;
    HR_TRY(hr_cell_of(buffer.cell)->kind == HR_CELL_UNPOOLED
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
