/* Ranges of addresses, each of which belongs to one symbol, function or unit of compilation. */
#ifndef HR_SYMBOLS_SPANS_H
#define HR_SYMBOLS_SPANS_H

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct {
    uint64_t start, end;
    const char *symbol;
    Dwarf_Die entry;
} hr_code_span;

GArray *hr_spans_new(void);

/* Appends each range of `entry` that the linker has kept. */
void hr_spans_add_entry(GArray *spans, Dwarf_Die *entry);

/* Sorts them, for hr_span_at. */
GArray *hr_spans_finish(GArray *spans);

/* NULL if none holds the address. Of a function's several symbols, it gives the plainest. */
hr_code_span *hr_span_at(const GArray *spans, uint64_t address);

#endif
