/* The data that an image's code depends on.
 *
 * Valgrind does not tell which data a program read, so all of it counts, except what only code that
 * never ran refers to. */
#ifndef HR_WITNESS_DATA_H
#define HR_WITNESS_DATA_H

#include "witness/image.h"

/* Turns the symbols in the image's `data` into pieces that cover all of its regions. */
void hr_image_cut_data(hr_image *image);

/* NULL if the address is in code, or in memory that starts as zeros. */
hr_datum *hr_datum_at(const hr_image *image, uint64_t address);

/* Stands for what an address points to. */
uint64_t hr_target_hash(const hr_image *image, uint64_t address);

/* Adds the datum, which may be NULL, and all that it leads to, to the set `reached`. Returns the
 * sum of the hashes of those that were new. */
uint64_t hr_datum_reach(const hr_image *image, const hr_datum *datum, GHashTable *reached);

#endif
