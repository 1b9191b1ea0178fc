#include "history/order.h"

#include <string.h>

typedef struct {
    hr_run *run;
    const char *place; /* may be NULL */
    guint measured;    /* its index by date */
    guint slot;        /* the least such index among the runs of its commit and of later ones */
} entry;

static int by_place(const void *left, const void *right) {
    const entry *one = left;
    const entry *other = right;
    return strverscmp(one->place ?: "", other->place ?: "")
               ?: (int)one->measured - (int)other->measured;
}

static int by_slot(const void *left, const void *right) {
    return (int)((const entry *)left)->slot - (int)((const entry *)right)->slot
               ?: by_place(left, right);
}

void hr_order_runs(GPtrArray *runs) {
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    for (guint i = 0; i < runs->len; i++) {
        hr_run *run = runs->pdata[i];
        entry each = {run, hr_pairs_get(&run->facts, HR_PLACE_FACT), i, i};
        g_array_append_val(entries, each);
    }
    g_array_sort(entries, by_place);
    for (guint i = entries->len; i-- > 1;) {
        entry *later = &g_array_index(entries, entry, i);
        if (later[-1].place) {
            later[-1].slot = MIN(later[-1].slot, later->slot);
        }
    }
    g_array_sort(entries, by_slot);
    for (guint i = 0; i < runs->len; i++) {
        runs->pdata[i] = g_array_index(entries, entry, i).run;
    }
}
