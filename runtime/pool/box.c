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

hr_status hr_buffer_box(hr_thread *thread, hr_buffer buffer, hr_ref *out) {
    HR_TRY(hr_buffer_check_live(buffer));
    hr_ref box;
    HR_TRY(hr_allocate(thread, type, &box));
    memcpy(box.address + hr_field_offset(type, 0), &buffer, sizeof buffer);
    if (hr_leak_add_box(buffer)) {
        HR_TRY(hr_cleaner_register(thread, box, hr_leak_drop_holder, buffer.cell, buffer.generation,
                                   NULL));
    }
    *out = box;
    return HR_OK;
}

hr_buffer hr_buffer_unbox(hr_ref box) {
    hr_buffer buffer = {0};
    if (!hr_is_null(box) && hr_type_of(box) == type) {
        memcpy(&buffer, box.address + hr_field_offset(type, 0), sizeof buffer);
    }
    return buffer;
}
