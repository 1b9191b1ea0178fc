/* Embeds the runtime alone: builds a list amid garbage, and sums it after it has moved. */
#include <heaprig/object.h>
#include <heaprig/runtime.h>
#include <heaprig/unsafe.h>
#include <inttypes.h>

static hr_status sum_list(hr_thread *thread, int64_t length, int64_t *sum) {
    const hr_type *node_type;
    HR_TRY(hr_type_define("Node", "long,ref", &node_type));
    uint32_t value = hr_field_offset(node_type, 0);
    uint32_t next = hr_field_offset(node_type, 1);

    hr_handle head = hr_push(thread, HR_NULL); /* a root, which the collector updates */
    for (int64_t i = 1; i <= length; i++) {
        hr_ref garbage;
        hr_ref node; /* good only until the next call that may collect */
        HR_TRY(hr_allocate_array(thread, HR_BYTE, 1000, &garbage));
        HR_TRY(hr_allocate(thread, node_type, &node));
        hr_unsafe_put_long(node, value, i);
        hr_store_ref(thread, node, next, hr_get(head));
        hr_set(head, node);
    }
    for (hr_ref node = hr_pop(thread, head); !hr_is_null(node); node = hr_load_ref(node, next)) {
        *sum += hr_unsafe_get_long(node, value);
    }
    return HR_OK;
}

int main(void) {
    hr_thread *thread;
    int64_t sum = 0;
    if (hr_runtime_start(&(hr_options){.ergonomics.max_heap = 32 << 20}) != HR_OK ||
        hr_thread_attach("main", &thread) != HR_OK || sum_list(thread, 100000, &sum) != HR_OK) {
        fprintf(stderr, "list: %s\n", hr_last_error());
        return 1;
    }
    printf("sum %" PRId64 " after %" PRIu64 " collections\n", sum,
           hr_heap_read_stats().collections);
    hr_thread_detach(thread);
    hr_runtime_stop();
    return 0;
}
