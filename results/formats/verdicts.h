/* Comparisons and histories on their way out. */
#ifndef HR_FORMATS_VERDICTS_H
#define HR_FORMATS_VERDICTS_H

#include "compare/comparison.h"
#include "history/history.h"
#include "support/table.h"

#define HR_COMPARISON_FORMATS "text json csv markdown junit"

/* `format` is one of HR_COMPARISON_FORMATS. */
void hr_comparison_render(const hr_comparison *comparison, const char *format, GString *out);

void hr_history_render(const hr_history *history, hr_format format, GString *out);

/* "regression", "improvement", "accepted", "recovered" or "suspected". */
const char *hr_change_state(const hr_change *change);

#endif
