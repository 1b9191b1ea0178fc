/* Prints subjects' settings and figures: with their reasons for people, or as a row for each. */
#ifndef HR_EXPLAIN_PRINT_H
#define HR_EXPLAIN_PRINT_H

#include "figures.h"
#include "support/table.h"

typedef struct hr_explanation {
    const hr_subject *subject;
    const hr_launch *launch;
    hr_jvm_figures figures;
} hr_explanation;

void hr_explanation_append(const hr_explanation *explanation, GString *out);

/* Makes the table if `*table` is NULL. */
void hr_explanation_add_row(const hr_explanation *explanation, hr_table **table);

#endif
