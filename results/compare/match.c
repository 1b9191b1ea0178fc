#include "compare/match.h"

#include "model/identity.h"

static const char *program_of(const hr_cell *cell) {
    return cell->description ? cell->description->program : NULL;
}

/* A key that outlasts what changes hr_cell_key: a default that moves, and a namesake in another
 * program, which puts the program's name in front. */
static char *key_as_asked(const hr_cell *cell, GHashTable *defaults G_GNUC_UNUSED) {
    g_autofree char *prefix = g_strconcat(program_of(cell) ?: "", "/", NULL);
    g_autofree char *name =
        g_strconcat(g_str_has_prefix(cell->benchmark, prefix) ? "" : prefix, cell->benchmark, NULL);
    g_autoptr(hr_cell) asked = hr_cell_new(name);
    HR_EACH(const hr_pair, axis, &cell->axes) {
        hr_pairs_set(&asked->axes, axis->name, hr_cell_value(cell, axis->name));
    }
    return hr_cell_key(asked, NULL);
}

typedef char *key_maker(const hr_cell *cell, GHashTable *defaults);

typedef struct {
    const GPtrArray *baseline, *candidate;
    GHashTable *defaults;
    int *partners;
    bool *taken; /* of the baseline */
} matching;

/* From each key to its cell's index plus 1, or to 0 where several of the cells still free have it.
 */
static GHashTable *index_by(const matching *self, int side, key_maker *key_of) {
    GHashTable *indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *cells = side ? self->candidate : self->baseline;
    for (guint i = 0; i < cells->len; i++) {
        if (side ? self->partners[i] < 0 : !self->taken[i]) {
            char *key = key_of(cells->pdata[i], self->defaults);
            g_hash_table_insert(indexes, key,
                                GUINT_TO_POINTER(g_hash_table_contains(indexes, key) ? 0 : i + 1));
        }
    }
    return indexes;
}

static void match_by(const matching *self, key_maker *key_of) {
    g_autoptr(GHashTable) baseline = index_by(self, 0, key_of);
    g_autoptr(GHashTable) candidate = index_by(self, 1, key_of);
    GHashTableIter each;
    g_hash_table_iter_init(&each, candidate);
    for (void *key, *index; g_hash_table_iter_next(&each, &key, &index);) {
        int found = GPOINTER_TO_INT(g_hash_table_lookup(baseline, key)) - 1;
        if (index && found >= 0) {
            self->partners[GPOINTER_TO_INT(index) - 1] = found;
            self->taken[found] = true;
        }
    }
}

enum { IS_PROGRAM = 1, IS_BENCHMARK = 2, IS_MATCHED = 4, IS_TOLD = 8 };

static int marks_of(GHashTable *marks, const char *name) {
    return name ? GPOINTER_TO_INT(g_hash_table_lookup(marks, name)) : 0;
}

static void mark(GHashTable *marks, const char *name, int more) {
    if (name) {
        g_hash_table_insert(marks, (char *)name, GINT_TO_POINTER(marks_of(marks, name) | more));
    }
}

/* Why the loss of a cell leaves something unjudged, or NULL. Stored runs may differ in their
 * matrices, but both builds of a gate were asked the same. */
static const char *fault_of_loss(const hr_cell *cell, GHashTable *marks, bool paired) {
    int its = marks_of(marks, cell->benchmark);
    if (its & IS_BENCHMARK) {
        return paired || !(its & IS_MATCHED) ? "the candidate has this benchmark, but not this cell"
                                             : NULL;
    }
    bool is_named = g_strcmp0(cell->claim, cell->benchmark) == 0;
    return is_named || (cell->claim && !(marks_of(marks, cell->claim) & IS_PROGRAM))
               ? "the experiment names it, and the candidate lacks it"
               : NULL;
}

static void judge_losses(hr_comparison *comparison, const matching *self, bool is_part) {
    g_autoptr(GHashTable) marks = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < self->candidate->len; i++) {
        const hr_cell *cell = self->candidate->pdata[i];
        mark(marks, program_of(cell), IS_PROGRAM);
        mark(marks, cell->benchmark, IS_BENCHMARK | (self->partners[i] < 0 ? 0 : IS_MATCHED));
    }
    for (guint i = 0; i < self->baseline->len; i++) {
        const hr_cell *cell = self->baseline->pdata[i];
        int its = marks_of(marks, cell->benchmark);
        /* A program that cannot list its benchmarks is one cell with the program's name. */
        bool is_mended = hr_cell_is_broken(cell) && !(its & IS_BENCHMARK) &&
                         (program_of(cell) ? its & IS_PROGRAM : comparison->paired);
        const char *fault = is_part ? NULL : fault_of_loss(cell, marks, comparison->paired);
        if (self->taken[i]) {
            continue;
        }
        if (is_mended) {
            hr_comparison_lack(comparison, cell, hr_metric_status(), "fails in the baseline only")
                ->verdict = HR_VERDICT_IMPROVED;
            continue;
        }
        g_ptr_array_add(comparison->removed, hr_cell_title(cell));
        if (fault && !(its & IS_TOLD)) {
            hr_comparison_lack(comparison, cell, hr_metric_status(), "%s", fault);
            mark(marks, cell->benchmark, IS_TOLD);
        }
    }
}

int *hr_match_cells(hr_comparison *comparison, const GPtrArray *baseline,
                    const GPtrArray *candidate, bool is_part) {
    g_autoptr(GHashTable) defaults = hr_defaults_new();
    g_autofree bool *taken = g_new0(bool, baseline->len);
    matching self = {baseline, candidate, defaults, g_new(int, candidate->len), taken};
    for (guint i = 0; i < baseline->len; i++) {
        hr_defaults_learn(defaults, baseline->pdata[i]);
    }
    for (guint i = 0; i < candidate->len; i++) {
        hr_defaults_learn(defaults, candidate->pdata[i]);
        self.partners[i] = -1;
    }
    match_by(&self, key_as_asked);
    match_by(&self, hr_cell_key);
    judge_losses(comparison, &self, is_part);
    return self.partners;
}
