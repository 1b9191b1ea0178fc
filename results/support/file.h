/* Users' text files, and folders. */
#ifndef HR_SUPPORT_FILE_H
#define HR_SUPPORT_FILE_H

#include "support/error.h"

/* Reads a file, a pipe or, for "-", standard input, and drops a byte-order mark. More than
 * `limit_bytes`, or anything but UTF-8, is bad input. */
GString *hr_read_text(const char *path, size_t limit_bytes, GError **error);

/* Fails, naming `source`, unless `bytes` can be allocated. GLib ends the process when memory runs
 * out and json-c drops what it could not hold, so whatever grows with a file asks first. */
bool hr_check_memory(size_t bytes, const char *source, GError **error);

/* The line, from 1, that holds the byte at `offset`. */
size_t hr_line_at(const char *text, size_t offset);

/* The text of a small file without the white space at its end, or NULL. The caller frees it. */
char *hr_file_text(const char *folder, const char *name);

/* The names in a folder, sorted; none if it cannot be read. */
GStrv hr_folder_names(const char *folder);

/* Removes a folder that holds only files. */
void hr_folder_remove(const char *folder);

#endif
