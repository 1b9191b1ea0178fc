/* The JSON of hyperfine's --export-json. */
#ifndef HR_FORMATS_HYPERFINE_H
#define HR_FORMATS_HYPERFINE_H

#include "formats/recording.h"

/* Whether `text`, a JSON object, is meant as one. */
bool hr_is_hyperfine(const char *text);

/* Adds a cell for each command, with a sample for each run. `source` names it in errors. */
bool hr_hyperfine_read(const char *text, size_t length, const char *source, hr_recording *recording,
                       GError **error);

#endif
