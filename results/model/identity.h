/* A cell is one thing, and one thing is one cell: its identity is its benchmark and the canonical
 * values that are not defaults. How the experiment spelled them is only a label. */
#ifndef HR_MODEL_IDENTITY_H
#define HR_MODEL_IDENTITY_H

#include "model/cell.h"

/* NULL if no axis of that name applies to the cell. */
const hr_axis *hr_cell_axis(const hr_cell *cell, const char *name);

/* The canonical value, given or by default, which is interned. NULL if there is none. */
const char *hr_cell_value(const hr_cell *cell, const char *axis);

/* An imported or migrated cell does not know its benchmark's defaults, so it borrows them from the
 * cells that it is to be matched with. */
GHashTable *hr_defaults_new(void);
void hr_defaults_learn(GHashTable *defaults, const hr_cell *cell);

/* Equal for the same cell in any run. An axis that only shows one of its conditions, as an imported
 * JVM does, is left to those. `defaults` may be NULL. The caller frees it. */
char *hr_cell_key(const hr_cell *cell, GHashTable *defaults);

/* Equal for the same conditions, in any order. The caller frees it. */
char *hr_conditions_key(const hr_cell *cell);

/* For showing `cells` (hr_cell) together. Within each benchmark, a value gets one label, and an
 * axis that some cells name is labelled with its default in the others that it applies to. */
void hr_cells_spell_out(const GPtrArray *cells);

/* Describes `cells` (hr_cell) that nothing has described, by their labels alone. Each has all
 * the axes that its benchmark has. */
void hr_cells_guess_descriptions(const GPtrArray *cells);

#endif
