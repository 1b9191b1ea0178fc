#include "pool/box.h"

#include "heaprig/cleaner.h"
#include "heaprig/object.h"
#include "pool/count.h"
#include "pool/leak.h"

/* Longs lie side by side in every layout, so three of them hold the value. */
_Static_assert(sizeof(hr_buffer) == 3 * sizeof(int64_t), "a box has three longs");

static const hr_type *type;

hr_status hr_box_start(void) {
    return hr_type_define("ByteBuf", "long,long,long", &type);
}

static hr_buffer *content_of(hr_ref box) {
    return (hr_buffer *)(void *)(box.address + hr_field_offset(type, 0));
}

static hr_status make_box(hr_thread *thread, hr_buffer_id id, hr_ref *out) {
    HR_TRY(hr_buffer_check_live(id));
    HR_TRY(hr_allocate(thread, type, out));
    return hr_leak_add_box(id) ? hr_cleaner_register(thread, *out, hr_leak_drop_holder, id.cell,
                                                     id.generation, NULL)
                               : HR_OK;
}

hr_buffer *hr_buffer_make_box(hr_thread *thread, hr_buffer_id id, hr_ref *out, hr_status *failure) {
    *failure = make_box(thread, id, out);
    return *failure == HR_OK ? content_of(*out) : NULL;
}

/* Any other object gives a buffer whose every use fails. */
const hr_buffer *hr_buffer_open_box(hr_ref box) {
    static const hr_buffer none;
    return !hr_is_null(box) && hr_type_of(box) == type ? content_of(box) : &none;
}
