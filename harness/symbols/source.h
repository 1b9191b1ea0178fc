/* What debug information and mangled names say about the source. Texts are interned. */
#ifndef HR_SYMBOLS_SOURCE_H
#define HR_SYMBOLS_SOURCE_H

#include "model/profile.h"

#include <elfutils/libdw.h>

/* A function's name without its parameters or the compiler's suffixes, such as ".cold". */
const char *hr_plain_name(const char *symbol);

/* An index that reads a unit of compilation only once an address falls in it. */
typedef struct hr_source hr_source;

hr_source *hr_source_new(Dwarf *dwarf);
void hr_source_free(hr_source *source);

/* Appends the hr_frame at the address, the outermost first; none if it is not described. */
void hr_source_frames(hr_source *source, uint64_t address, GArray *frames);

#endif
