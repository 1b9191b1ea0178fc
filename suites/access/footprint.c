/* access/footprint: a table of small objects, in which headers and references are most of the
 * bytes. An entry is what HashMap<Integer, String> holds for one key. */
#include <heaprig/bench_runtime.h>
#include <heaprig/object.h>

enum { ENTRIES = 128 * 1024, TEXT_BYTES = 11, KEY_FIELD = 1, VALUE_FIELD = 2 };

static const char node_spec[] = "int,ref,ref,ref";
static const char integer_spec[] = "-|int";
static const char string_spec[] = "ref,byte,int,boolean";

typedef struct {
    const hr_type *node;
    const hr_type *integer;
    const hr_type *string;
    hr_handle slots;
    size_t next;
} table;

static hr_handle push_new(hr_thread *thread, const hr_type *type) {
    hr_ref object;
    hr_bench_check(hr_allocate(thread, type, &object));
    return hr_push(thread, object);
}

static void set_field(hr_thread *thread, hr_handle object, uint32_t field, hr_ref value) {
    hr_store_ref(thread, hr_get(object), hr_field_offset(hr_type_of(hr_get(object)), field), value);
}

static void run(hr_bench *bench, uint64_t operations) {
    table *self = bench->state;
    hr_thread *thread = bench->thread;
    for (uint64_t i = 0; i < operations; i++) {
        hr_handle node = push_new(thread, self->node);
        hr_handle key = push_new(thread, self->integer);
        hr_handle value = push_new(thread, self->string);
        hr_ref text;
        hr_bench_check(hr_allocate_array(thread, HR_BYTE, TEXT_BYTES, &text));
        set_field(thread, value, 0, text);
        set_field(thread, node, KEY_FIELD, hr_get(key));
        set_field(thread, node, VALUE_FIELD, hr_get(value));
        hr_bench_check(hr_array_store(thread, hr_get(self->slots), self->next++ % ENTRIES,
                                      hr_pop(thread, node)));
    }
}

static void set_up(hr_bench *bench) {
    table *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    hr_bench_check(hr_type_define("Node", node_spec, &self->node));
    hr_bench_check(hr_type_define("Integer", integer_spec, &self->integer));
    hr_bench_check(hr_type_define("String", string_spec, &self->string));
    hr_ref slots;
    hr_bench_check(hr_allocate_array(bench->thread, HR_REF, ENTRIES, &slots));
    self->slots = hr_push(bench->thread, slots);
    run(bench, ENTRIES);
}

static uint64_t live_bytes(const hr_bench *bench) {
    uint64_t entry = hr_bench_object_bytes(bench, node_spec) +
                     hr_bench_object_bytes(bench, integer_spec) +
                     hr_bench_object_bytes(bench, string_spec) +
                     hr_bench_array_bytes(bench, HR_BYTE, TEXT_BYTES);
    return bench->threads * (ENTRIES * entry + hr_bench_array_bytes(bench, HR_REF, ENTRIES));
}

HR_BENCHMARK(.name = "access/footprint", HR_ON_RUNTIME, .ignored_axes = "poll",
             .description = "A table of 131,072 entries of four small objects, replaced in turn",
             .operation = "one entry: a node, an Integer, a String and its 11 bytes",
             .set_up = set_up, .run = run, .live_bytes = live_bytes)
