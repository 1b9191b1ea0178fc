/* Dates imported runs, and refuses those whose order would be a guess. */
#ifndef HR_FORMATS_RUN_ORDER_H
#define HR_FORMATS_RUN_ORDER_H

#include "formats/recording.h"

typedef struct hr_run_order hr_run_order;

/* `rule` is the user's: "given", "modified", or NULL to go by the dates that the files have. */
hr_run_order *hr_run_order_new(const char *rule, GError **error);
void hr_run_order_free(hr_run_order *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_run_order, hr_run_order_free)

/* Dates the run that was read from `paths`: by the rule, by their contents, or by their names. */
void hr_run_order_date(const hr_run_order *order, hr_recording *recording, const char *const *paths,
                       size_t count);

/* Fails if the run shares a cell with one admitted earlier, and their dates leave the order open.
 */
bool hr_run_order_admit(hr_run_order *order, const hr_recording *recording, const char *path,
                        GError **error);

#endif
