/* A file in memory that a sample's processes can write to by its path. It has no name on any disk,
 * so a kill leaves nothing behind and a full disk does not matter. */
#ifndef HR_PROCESS_MAILBOX_H
#define HR_PROCESS_MAILBOX_H

#include <glib.h>

enum { HR_MAX_MAILBOX_BYTES = 64 << 20 };

/* `{0}` is not yet open. */
typedef struct {
    int file;
    char *path;
    void *memory; /* once it is mapped */
    size_t bytes;
} hr_mailbox;

/* Opens it if need be, and returns its path. */
const char *hr_mailbox_path(hr_mailbox *mailbox);

/* What was written, which the caller frees; NULL if it is more than the limit. */
char *hr_mailbox_read(const hr_mailbox *mailbox, size_t *length, GError **error);

/* Makes it so many zero bytes, and maps them until it is closed. NULL on failure. */
void *hr_mailbox_map(hr_mailbox *mailbox, size_t bytes, GError **error);

void hr_mailbox_close(hr_mailbox *mailbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_mailbox, hr_mailbox_close)

/* A path by which other processes reach one of this process's open files. It holds no space or
 * colon, which LD_PRELOAD and the JVM's options would split at. The caller frees it. */
char *hr_path_of_open_file(int file);

#endif
