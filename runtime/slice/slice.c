/* The Slice object: its type, and the ways to make one. */
#include "heaprig/runtime.h"
#include "safepoint/part.h"
#include "slice/internal.h"

enum { BASE_OFFSET = sizeof(hr_slice_fields), DOUBLING_LIMIT_BYTES = 512 * 1024 };

static const hr_type *slice_type;

/* Where an empty slice points, so that no address given to memcpy and its kin is null. */
static uint8_t no_bytes;

/* The primitives fill the room from the header to the end of hr_slice_fields. */
static hr_status define_type(void) {
    uint32_t header = hr_layout_geometry(hr_runtime_options()->layout.mode)->header_bytes;
    const char *spec = header == 8    ? "long,long,long,long,ref,ref"
                       : header == 12 ? "int,long,long,long,ref,ref"
                                      : "long,long,long,ref,ref";
    HR_TRY(hr_type_define("Slice", spec, &slice_type));
    if (slice_type->ref_offsets[0] != BASE_OFFSET) {
        hr_abort("a Slice's base is at %u, not at %d", slice_type->ref_offsets[0], BASE_OFFSET);
    }
    return HR_OK;
}

__attribute__((constructor)) static void register_part(void) {
    static const hr_part part = {.start = define_type};
    hr_part_register(HR_PART_SLICE, &part);
}

HR_INLINE hr_status make(hr_thread *thread, hr_slice_fields values, hr_ref base, hr_ref owner,
                         hr_handle out) {
    hr_ref kept[] = {base, owner};
    hr_ref slice;
    HR_TRY(hr_allocate_keeping(thread, slice_type, kept, 2, &slice));
    hr_slice_fields *fields = (hr_slice_fields *)(void *)slice.address;
    fields->offset = values.offset;
    fields->retained_bytes = values.retained_bytes;
    fields->length = values.length;
    fields->read_only = values.read_only;
    fields->compact = values.compact;
    hr_initialize_ref(thread, slice, BASE_OFFSET, kept[0]);
    hr_initialize_ref(thread, slice, BASE_OFFSET + hr_ref_bytes(), kept[1]);
    hr_set(out, slice);
    return HR_OK;
}

void hr_span_explain_range(size_t index, size_t count, size_t length) {
    hr_set_error("Range [%td, %td + %td) out of bounds for length %zu", (ptrdiff_t)index,
                 (ptrdiff_t)index, (ptrdiff_t)count, length);
}

hr_status hr_slice_check_length(size_t length) {
    if (length > HR_MAX_SLICE_BYTES) {
        return HR_FAIL(HR_BAD_ARGUMENT,
                       "a slice may have at most %d bytes, not %zu; split the data",
                       HR_MAX_SLICE_BYTES, length);
    }
    return HR_OK;
}

hr_status hr_slice_empty(hr_thread *thread, hr_handle out) {
    hr_slice_fields values = {
        .offset = (uintptr_t)&no_bytes, .retained_bytes = slice_type->size, .compact = true};
    return make(thread, values, HR_NULL, HR_NULL, out);
}

HR_INLINE hr_status wrap_elements(hr_thread *thread, hr_ref array, hr_array_layout layout,
                                  size_t first, size_t count, hr_handle out) {
    size_t elements = hr_array_length(array);
    hr_slice_fields values = {
        .offset = layout.base_offset + first * layout.index_scale,
        .retained_bytes = slice_type->size + layout.base_offset + elements * layout.index_scale,
        .length = (uint32_t)(count * layout.index_scale),
        .compact = count == elements,
    };
    return make(thread, values, array, HR_NULL, out);
}

hr_status hr_slice_wrap_array(hr_thread *thread, hr_handle array, size_t first, size_t count,
                              hr_handle out) {
    const hr_type *type = hr_is_null(hr_get(array)) ? NULL : hr_type_of(hr_get(array));
    if (!type || !hr_type_is_array(type) || type->element == HR_REF) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a slice can wrap an array of primitives, but not %s",
                       type ? type->name : "null");
    }
    if (count == 0) {
        return hr_slice_empty(thread, out);
    }
    HR_TRY(hr_span_check((hr_span){.length = hr_array_length(hr_get(array))}, first, count));
    HR_TRY(hr_slice_check_length(count * type->array.index_scale));
    return wrap_elements(thread, hr_get(array), type->array, first, count, out);
}

hr_status hr_slice_allocate(hr_thread *thread, size_t length, hr_handle out) {
    if (length == 0) {
        return hr_slice_empty(thread, out);
    }
    HR_TRY(hr_slice_check_length(length));
    hr_ref bytes;
    HR_TRY(hr_allocate_array(thread, HR_BYTE, length, &bytes));
    return wrap_elements(thread, bytes, hr_array_type(HR_BYTE)->array, 0, length, out);
}

hr_status hr_slice_wrap_native(hr_thread *thread, hr_span memory, size_t retained_bytes,
                               hr_handle owner, hr_handle out) {
    HR_TRY(hr_slice_check_length(memory.length));
    hr_slice_fields values = {.offset = (uintptr_t)memory.bytes,
                              .retained_bytes = retained_bytes,
                              .length = (uint32_t)memory.length,
                              .read_only = memory.read_only};
    return make(thread, values, HR_NULL, hr_base_of(owner), out);
}

hr_status hr_slice_wrap_memory(hr_thread *thread, void *address, size_t length, hr_handle owner,
                               hr_handle out) {
    if (length == 0) {
        return hr_slice_empty(thread, out);
    }
    if (!address) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a slice of %zu bytes cannot start at a null address",
                       length);
    }
    return hr_slice_wrap_native(thread, (hr_span){address, length, false}, length, owner, out);
}

hr_status hr_slice_view(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                        hr_handle out) {
    HR_TRY(hr_span_check(hr_slice_span(slice), index, length));
    if (length == hr_slice_length(slice)) {
        hr_set(out, hr_get(slice));
        return HR_OK;
    }
    if (length == 0) {
        return hr_slice_empty(thread, out);
    }
    hr_slice_fields values = {.offset = hr_slice_offset(slice) + index,
                              .retained_bytes = hr_slice_retained_size(slice),
                              .length = (uint32_t)length,
                              .read_only = hr_slice_fields_of(slice)->read_only};
    return make(thread, values, hr_slice_base(slice), hr_slice_owner(slice), out);
}

/* A new slice of `capacity` bytes that starts with a range of `slice`. */
static hr_status copy_into_new(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                               size_t capacity, hr_handle out) {
    hr_handle result = hr_push(thread, HR_NULL);
    hr_status status = hr_slice_allocate(thread, capacity, result);
    if (status == HR_OK) {
        status = hr_slice_copy(thread, slice, index, result, 0, length);
    }
    return hr_slice_finish(thread, status, result, out);
}

hr_status hr_slice_copy_of(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                           hr_handle out) {
    HR_TRY(hr_span_check(hr_slice_span(slice), index, length));
    return copy_into_new(thread, slice, index, length, length, out);
}

hr_status hr_slice_from_bytes(hr_thread *thread, const void *bytes, size_t length, hr_handle out) {
    /* The bytes may belong to the slice that `out` holds, so that stays alive to the end. */
    hr_handle result = hr_push(thread, HR_NULL);
    hr_status status = hr_slice_allocate(thread, length, result);
    if (status == HR_OK) {
        status = hr_slice_set_bytes(thread, result, 0, bytes, length);
    }
    return hr_slice_finish(thread, status, result, out);
}

hr_status hr_slice_from_string(hr_thread *thread, const char *text, hr_handle out) {
    return hr_slice_from_bytes(thread, text, strlen(text), out);
}

hr_status hr_slice_ensure_size(hr_thread *thread, hr_handle slice, size_t least, hr_handle out) {
    if (hr_is_null(hr_get(slice))) {
        return hr_slice_allocate(thread, least, out);
    }
    size_t length = hr_slice_length(slice);
    if (least <= length) {
        hr_set(out, hr_get(slice));
        return HR_OK;
    }
    HR_TRY(hr_slice_check_length(least));
    size_t capacity = length > 0 ? length : 1;
    while (capacity < least) {
        capacity += capacity < DOUBLING_LIMIT_BYTES ? capacity : capacity / 4;
    }
    return copy_into_new(thread, slice, 0, length, hr_smaller(capacity, HR_MAX_SLICE_BYTES), out);
}

bool hr_slice_byte_array(hr_handle slice, hr_ref *array, size_t *index) {
    hr_ref base = hr_slice_base(slice);
    if (hr_is_null(base) || hr_type_of(base)->element != HR_BYTE) {
        return false;
    }
    *array = base;
    *index = hr_slice_offset(slice) - hr_unsafe_array_base_offset(HR_BYTE);
    return true;
}
