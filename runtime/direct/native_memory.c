#include "heaprig/native_memory.h"

#include "direct/ledger.h"
#include "direct/stash.h"
#include "heaprig/runtime.h"

hr_ledger_totals hr_ledger;

const char *hr_native_category_name(hr_native_category category) {
    static const char *const names[HR_NATIVE_CATEGORY_COUNT] = {"direct", "pool", "pool-records",
                                                                "unsafe", "mapped"};
    return names[category];
}

hr_native_usage hr_native_read(hr_native_category category) {
    const hr_ledger_gauge *gauge = &hr_ledger.held[category];
    size_t held = hr_ledger_read(&gauge->bytes);
    size_t peak = hr_ledger_read(&gauge->peak_bytes);
    size_t stashed = category == HR_NATIVE_DIRECT ? hr_stash_read_totals().bytes : 0;
    return (hr_native_usage){hr_less(held, stashed), peak > held ? peak : held};
}

void hr_native_reset_peaks(void) {
    for (size_t i = 0; i < HR_NATIVE_CATEGORY_COUNT; i++) {
        hr_ledger_gauge *gauge = &hr_ledger.held[i];
        atomic_store(&gauge->peak_bytes, hr_ledger_read(&gauge->bytes));
    }
}

void hr_native_add(hr_native_category category, size_t bytes) {
    hr_ledger_gauge *gauge = &hr_ledger.held[category];
    size_t held = atomic_fetch_add_explicit(&gauge->bytes, bytes, memory_order_relaxed) + bytes;
    hr_raise(&gauge->peak_bytes, held);
}

void hr_native_subtract(hr_native_category category, size_t bytes) {
    atomic_fetch_sub_explicit(&hr_ledger.held[category].bytes, bytes, memory_order_relaxed);
}

void hr_native_print_summary(FILE *out) {
    hr_heap_stats heap = hr_heap_read_stats();
    size_t total = heap.committed;
    fprintf(out, "%-14s %14s %14s\n", "category", "bytes", "peak");
    fprintf(out, "%-14s %14zu %14zu\n", "heap", heap.committed, heap.committed_peak);
    for (hr_native_category category = 0; category < HR_NATIVE_CATEGORY_COUNT; category++) {
        hr_native_usage usage = hr_native_read(category);
        fprintf(out, "%-14s %14zu %14zu\n", hr_native_category_name(category), usage.bytes,
                usage.peak_bytes);
        total += usage.bytes;
    }
    fprintf(out, "%-14s %14zu\n", "total", total);
}
