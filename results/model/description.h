/* What a cell's benchmark says of itself under the cell's strategy. It is stored with the run, so
 * whatever reads a cell needs no knowledge of its own. A description lives as long as the process,
 * and equal ones are the same pointer. */
#ifndef HR_MODEL_DESCRIPTION_H
#define HR_MODEL_DESCRIPTION_H

#include "descriptors/strategies.h"
#include "model/axis.h"
#include "support/json.h"

/* The `operation` by which a command is known. */
#define HR_RUN_OF_A_COMMAND "one run of the command"

typedef struct {
    const char *summary;   /* may be NULL, like the next two */
    const char *operation; /* what one operation is */
    const char *program;   /* the experiment's name for the program that holds it */
    hr_strategy strategy;  /* its name is NULL for a program that runs as it is */
    const hr_axis *axes;   /* all that apply, the strategy's and the harness's too */
    size_t axis_count;
    const char *json;
} hr_description;

/* The lasting copy of `draft`. */
const hr_description *hr_description_intern(const hr_description *draft);

/* The description whose `json` that is, or NULL if it is not valid. */
const hr_description *hr_description_parse(const char *json);

/* NULL if it has no axis of that name, or is NULL itself. */
const hr_axis *hr_description_axis(const hr_description *description, const char *name);

/* Each reads a descriptor, and returns NULL or the key of a value that is not valid. A strategy
 * that states no role is taken from the table. */
const char *hr_axis_read(json_object *descriptor, hr_axis *axis);
const char *hr_strategy_read(json_object *descriptor, hr_strategy *strategy);

#endif
