/* An executable or a shared library, with its data cut into the pieces that a linker may reorder.
 */
#ifndef HR_WITNESS_IMAGE_H
#define HR_WITNESS_IMAGE_H

#include "witness/instruction.h"

#include <glib.h>

/* A variable, a table, a string or a constant. */
typedef struct {
    uint64_t start, end;
    uint64_t overlap; /* the bytes past its end that it shares with the next */
    uint64_t hash;    /* of what it holds, wherever it and all that it points to lie; 0 for zeros */
    const char *name; /* by which other files can refer to it, or NULL; interned */
    bool is_open_ended; /* neither a symbol nor its use gives its extent */
    /* Nothing tells who uses it, so anything might. */
    bool is_adrift;
    guint first_pointer, end_pointer; /* its part of the image's `pointers` */
} hr_datum;

typedef struct {
    uint64_t address, target;
} hr_pointer;

typedef struct {
    GMappedFile *file;
    hr_region text, fixed; /* as hr_instruction_decode takes them */
    GArray *regions;       /* hr_region: the sections of data */
    GArray *data;          /* hr_datum, by address */
    GArray *pointers;      /* hr_pointer, by address */
    GHashTable *imports;   /* the interned names that another file may supply */
    bool has_symbols;
} hr_image;

/* NULL for a file whose code cannot be told apart from its addresses: one for another processor, or
 * with code outside .text, where Valgrind does not follow it. The caller frees it. */
hr_image *hr_image_read(const char *path);
void hr_image_free(hr_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_image, hr_image_free)

/* Whether it is an executable that loads no library, not even a preloaded one. */
bool hr_is_static_executable(const char *path);

#endif
