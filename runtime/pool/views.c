/* Buffers that share the memory of others. */
#include "direct/range.h"
#include "pool/count.h"
#include "pool/leak.h"

#include <stdlib.h>

hr_status(hr_buffer_slice)(hr_buffer buffer, size_t offset, size_t length, hr_buffer *out,
                           hr_site site) {
    HR_TRY(hr_buffer_use(buffer, "slice", site));
    HR_TRY(hr_check_range(offset, length, buffer.length));
    *out = buffer;
    out->offset += (uint32_t)offset;
    out->length = (uint32_t)length;
    out->is_view = true;
    return HR_OK;
}

hr_status(hr_buffer_duplicate)(hr_buffer buffer, hr_buffer *out, hr_site site) {
    return (hr_buffer_slice)(buffer, 0, buffer.length, out, site);
}

static hr_status take_indirect_cell(hr_thread *thread, hr_cell_kind kind, hr_cell **out) {
    HR_TRY(hr_cache_take(hr_cache_of(thread), HR_BIN_BARE, out));
    (*out)->kind = kind;
    hr_cell_set_flag(*out, HR_CELL_INDIRECT);
    return HR_OK;
}

static bool retained_view_has_own_count(hr_buffer buffer) {
    hr_cell_kind kind = hr_cell_of(buffer.cell)->kind;
    return kind == HR_CELL_DERIVED ||
           (!buffer.is_view && (kind == HR_CELL_BLOCK || kind == HR_CELL_HUGE));
}

/* Turns a plain view, which has been retained, into one that has its own count. */
static hr_status derive(hr_thread *thread, hr_buffer *view, hr_site site) {
    hr_cell *parent = hr_cell_of(view->cell);
    hr_cell *cell;
    HR_TRY(take_indirect_cell(thread, HR_CELL_DERIVED, &cell));
    if (parent->kind == HR_CELL_DERIVED) {
        cell->derived = parent->derived;
    } else {
        cell->derived.root = parent;
        cell->derived.root_generation = view->generation;
    }
    cell->derived.parent = parent;
    cell->derived.parent_generation = view->generation;
    hr_leak_inherit(cell, *view, site);
    uint32_t offset = view->offset;
    *view = hr_cell_buffer(cell, view->length);
    view->offset = offset;
    return HR_OK;
}

hr_status(hr_buffer_retained_slice)(hr_thread *thread, hr_buffer buffer, size_t offset,
                                    size_t length, hr_buffer *out, hr_site site) {
    hr_buffer view;
    HR_TRY((hr_buffer_slice)(buffer, offset, length, &view, site));
    HR_TRY((hr_buffer_retain)(thread, buffer, site));
    hr_status status = retained_view_has_own_count(buffer) ? derive(thread, &view, site) : HR_OK;
    if (status != HR_OK) {
        HR_TRY((hr_buffer_release)(thread, buffer, NULL, site));
        return status;
    }
    *out = view;
    return HR_OK;
}

hr_status(hr_buffer_retained_duplicate)(hr_thread *thread, hr_buffer buffer, hr_buffer *out,
                                        hr_site site) {
    return (hr_buffer_retained_slice)(thread, buffer, 0, buffer.length, out, site);
}

static hr_status check_parts(const hr_buffer *parts, size_t count, hr_site site) {
    if (count < 1 || count > INT32_MAX) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a composite has from 1 to %d parts, not %zu", INT32_MAX,
                       count);
    }
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        HR_TRY(hr_buffer_use(parts[i], "composite", site));
        length += parts[i].length;
    }
    return length <= HR_MAX_BUFFER_BYTES
               ? HR_OK
               : HR_FAIL(HR_BAD_ARGUMENT, "a composite of %zu bytes is above the maximum of %d",
                         length, HR_MAX_BUFFER_BYTES);
}

hr_status(hr_buffer_composite)(hr_thread *thread, const hr_buffer *parts, size_t count,
                               hr_buffer *out, hr_site site) {
    HR_TRY(check_parts(parts, count, site));
    hr_composite_part *list = reallocarray(NULL, count, sizeof *list);
    hr_cell *cell;
    if (!list || take_indirect_cell(thread, HR_CELL_COMPOSITE, &cell) != HR_OK) {
        free(list);
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory for a composite of %zu parts", count);
    }
    cell->composite.parts = list;
    cell->composite.count = (uint32_t)count;
    cell->composite.released = 0;
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++) {
        end += parts[i].length;
        list[i] = (hr_composite_part){parts[i], end};
        hr_leak_inherit(cell, parts[i], site);
    }
    *out = hr_cell_buffer(cell, end);
    return HR_OK;
}
