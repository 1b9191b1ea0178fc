#include "symbols/spans.h"

GArray *hr_spans_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(hr_code_span));
}

void hr_spans_add_entry(GArray *spans, Dwarf_Die *entry) {
    hr_code_span span = {.entry = *entry};
    Dwarf_Addr base = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(entry, next, &base, &span.start, &span.end)) > 0;) {
        if (span.start > 0 && span.start < span.end) {
            g_array_append_val(spans, span);
        }
    }
}

static int by_start_with_plainest_last(const void *left, const void *right) {
    const hr_code_span *a = left;
    const hr_code_span *b = right;
    if (a->start != b->start || !a->symbol) {
        return (a->start > b->start) - (a->start < b->start);
    }
    return (int)(strspn(b->symbol, "_") - strspn(a->symbol, "_"))
               ?: (int)(strlen(b->symbol) - strlen(a->symbol)) ?: strcmp(b->symbol, a->symbol);
}

GArray *hr_spans_finish(GArray *spans) {
    g_array_sort(spans, by_start_with_plainest_last);
    return spans;
}

hr_code_span *hr_span_at(const GArray *spans, uint64_t address) {
    guint before = 0;
    for (guint after = spans->len; before < after;) {
        guint middle = before + (after - before) / 2;
        if (g_array_index(spans, hr_code_span, middle).start <= address) {
            before = middle + 1;
        } else {
            after = middle;
        }
    }
    hr_code_span *span = before ? &g_array_index(spans, hr_code_span, before - 1) : NULL;
    return span && address < span->end ? span : NULL;
}
