/* Folders in ~/.cache/heaprig/builds that any number of processes may share, and be killed over.
 *
 * An entry is filled where it stays, as a binary may hold the path that it was built at, and counts
 * only once it is marked as whole. The kernel's locks say who uses it and who fills it, so a
 * process that dies leaves none. All entries' paths have the same length. */
#ifndef HR_REVISION_CACHE_H
#define HR_REVISION_CACHE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { HR_CACHE_MOST_ENTRIES = 20, HR_CACHE_MOST_GIB = 5 };

typedef struct {
    char *folder;
    bool is_whole; /* if not, it is empty and this process is to fill it */
    uint64_t key;
    int lock;
} hr_cache_entry;

/* Waits while another process fills the entry for `text`. */
hr_cache_entry *hr_cache_take(const char *text, int64_t deadline_us, GError **error);
bool hr_cache_mark_whole(hr_cache_entry *entry, GError **error);

/* Also removes what nobody uses, if it is not whole or is past the bounds: the longest unused
 * first. */
void hr_cache_release(hr_cache_entry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_cache_entry, hr_cache_release)

#endif
