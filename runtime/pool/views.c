/* Buffers that share the memory of others. */
#include "pool/count.h"
#include "pool/leak.h"

#include <stdlib.h>

static hr_status take_indirect_cell(hr_thread *thread, hr_pool_cell_kind kind, hr_pool_cell **out) {
    HR_TRY(hr_cache_take(hr_cache_of(thread), HR_BIN_BARE, out));
    (*out)->kind = kind;
    hr_pool_cell_set_flag(*out, HR_CELL_INDIRECT);
    return HR_OK;
}

static bool retained_view_has_own_count(hr_pool_cell_kind kind, bool of_view) {
    return kind == HR_CELL_DERIVED || (!of_view && (kind == HR_CELL_BLOCK || kind == HR_CELL_HUGE));
}

static hr_status derive(hr_thread *thread, hr_buffer_id id, bool is_view, hr_pool_cell **out,
                        hr_site site) {
    HR_TRY(hr_buffer_retain_slow(thread, id, 1, site));
    hr_pool_cell *parent = *out = hr_pool_cell_of(id.cell);
    if (!retained_view_has_own_count(parent->kind, is_view)) {
        return HR_OK;
    }
    hr_status status = take_indirect_cell(thread, HR_CELL_DERIVED, out);
    if (status != HR_OK) {
        HR_TRY(hr_buffer_release_slow(thread, id, 1, NULL, site));
        return status;
    }
    hr_pool_cell *cell = *out;
    bool nested = parent->kind == HR_CELL_DERIVED;
    cell->derived.root = nested ? parent->derived.root : id.cell;
    cell->derived.root_generation =
        nested ? parent->derived.root_generation : (uint32_t)id.generation;
    cell->derived.parent = id.cell;
    cell->derived.parent_generation = (uint32_t)id.generation;
    hr_leak_inherit(cell, id, site);
    return HR_OK;
}

hr_buffer_cell *hr_buffer_derive(hr_thread *thread, hr_buffer_id id, bool is_view,
                                 hr_status *failure, hr_site site) {
    hr_pool_cell *cell = NULL;
    *failure = derive(thread, id, is_view, &cell, site);
    return *failure == HR_OK ? &cell->head : NULL;
}

static hr_status check_parts(const hr_buffer *parts, size_t count, hr_site site) {
    if (count < 1 || count > INT32_MAX) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a composite has from 1 to %d parts, not %zu", INT32_MAX,
                       count);
    }
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        HR_TRY(hr_buffer_use(hr_buffer_id_of(parts[i]), "composite", site));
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
    hr_pool_cell *cell;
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
        hr_leak_inherit(cell, hr_buffer_id_of(parts[i]), site);
    }
    *out = hr_pool_cell_buffer(&cell->head, end, HR_BIN_BARE);
    return HR_OK;
}
