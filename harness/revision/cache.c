#include "revision/cache.h"

#include "process/interruption.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xxhash.h>

/* Each entry has two bytes of the file `lock`. */
enum { IN_USE, BEING_FILLED };
enum { KEY_DIGITS = 16, POLL_US = 50000 };

/* Returns the bytes that the folder takes, or took. It follows no link. */
static uint64_t walk(const char *folder, bool removes) {
    uint64_t bytes = 0;
    FTS *tree =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
    for (const FTSENT *each; tree && (each = fts_read(tree));) {
        if (each->fts_info != FTS_D && each->fts_info != FTS_NS) {
            bytes += (uint64_t)each->fts_statp->st_blocks * 512;
        }
        if (removes && each->fts_info == FTS_D) {
            chmod(each->fts_path, 0700);
        } else if (removes) {
            remove(each->fts_path);
        }
    }
    g_clear_pointer(&tree, fts_close);
    return bytes;
}

static char *root;

static void remove_root(void) {
    walk(root, true);
}

/* An account with no home gets a cache that lasts as long as the process. */
static int open_lock(void) {
    if (!root) {
        g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
        root = g_build_filename(cache, "heaprig", "builds", NULL);
        char *temporary = g_mkdir_with_parents(root, 0700) == 0 && access(root, W_OK) == 0
                              ? NULL
                              : g_dir_make_tmp("heaprig-builds-XXXXXX", NULL);
        if (temporary) {
            g_free(root);
            root = temporary;
            atexit(remove_root);
        }
    }
    g_autofree char *path = g_build_filename(root, "lock", NULL);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

static bool try_lock(int file, uint64_t key, int which, short type) {
    struct flock byte = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(key >> 3) * 2 + which, .l_len = 1};
    return fcntl(file, F_OFD_SETLK, &byte) == 0;
}

static bool await_lock(const hr_cache_entry *entry, int which, short type, int64_t deadline_us,
                       GError **error) {
    for (int tries = 0; !try_lock(entry->lock, entry->key, which, type); tries++) {
        if (errno != EAGAIN) {
            return hr_cannot_measure(error,
                                     "cannot lock %s: %s; set XDG_CACHE_HOME to a local disk", root,
                                     g_strerror(errno));
        }
        if (hr_interrupted() || (deadline_us && g_get_monotonic_time() > deadline_us)) {
            return hr_cannot_measure(error,
                                     hr_interrupted() ? "interrupted" : "--max-time ran out");
        }
        if (tries == G_USEC_PER_SEC / POLL_US) {
            hr_note("waiting for another heaprig, which is making the same build");
        }
        g_usleep(POLL_US);
    }
    return true;
}

static char *path_of(uint64_t key, const char *suffix) {
    return g_strdup_printf("%s/%0*" PRIx64 "%s", root, KEY_DIGITS, key, suffix);
}

/* The mark holds the entry's size, and its time is that of the last use. */
#define MARK ".whole"

static void discard(uint64_t key) {
    g_autofree char *mark = path_of(key, MARK);
    g_autofree char *folder = path_of(key, "");
    unlink(mark);
    walk(folder, true);
}

hr_cache_entry *hr_cache_take(const char *text, int64_t deadline_us, GError **error) {
    g_autoptr(hr_cache_entry) entry = g_new0(hr_cache_entry, 1);
    entry->key = XXH3_64bits(text, strlen(text));
    entry->lock = open_lock();
    if (entry->lock < 0) {
        hr_cannot_measure(error, "cannot write in %s: %s; set XDG_CACHE_HOME to another folder",
                          root, g_strerror(errno));
        return NULL;
    }
    if (!await_lock(entry, IN_USE, F_RDLCK, deadline_us, error) ||
        !await_lock(entry, BEING_FILLED, F_WRLCK, deadline_us, error)) {
        return NULL;
    }
    g_autofree char *mark = path_of(entry->key, MARK);
    entry->folder = path_of(entry->key, "");
    entry->is_whole =
        g_file_test(entry->folder, G_FILE_TEST_IS_DIR) && utimensat(AT_FDCWD, mark, NULL, 0) == 0;
    if (entry->is_whole) {
        try_lock(entry->lock, entry->key, BEING_FILLED, F_UNLCK);
        return g_steal_pointer(&entry);
    }
    discard(entry->key);
    if (mkdir(entry->folder, 0777) != 0) {
        hr_cannot_measure(error, "cannot make %s afresh: %s", entry->folder, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&entry);
}

bool hr_cache_mark_whole(hr_cache_entry *entry, GError **error) {
    g_autofree char *mark = path_of(entry->key, MARK);
    g_autofree char *bytes = g_strdup_printf("%" PRIu64 "\n", walk(entry->folder, false));
    entry->is_whole =
        g_file_set_contents_full(mark, bytes, -1, G_FILE_SET_CONTENTS_NONE, 0666, error);
    try_lock(entry->lock, entry->key, BEING_FILLED, F_UNLCK);
    return entry->is_whole;
}

typedef struct {
    uint64_t key, bytes;
    int64_t used_ns; /* 0 unless it is whole */
} listing;

static int newest_first(const void *left, const void *right) {
    int64_t one = ((const listing *)left)->used_ns;
    int64_t other = ((const listing *)right)->used_ns;
    return (one < other) - (one > other);
}

static listing look_at(uint64_t key) {
    g_autofree char *mark = path_of(key, MARK);
    g_autofree char *bytes = NULL;
    struct stat file;
    if (stat(mark, &file) != 0 || !g_file_get_contents(mark, &bytes, NULL, NULL)) {
        return (listing){key, 0, 0};
    }
    return (listing){key, g_ascii_strtoull(bytes, NULL, 10),
                     file.st_mtim.tv_sec * INT64_C(1000000000) + file.st_mtim.tv_nsec};
}

static void trim(int lock) {
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(listing));
    g_auto(GStrv) names = hr_folder_names(root);
    for (char **name = names; *name; name++) {
        uint64_t key = 0;
        if (strlen(*name) == KEY_DIGITS &&
            g_ascii_string_to_unsigned(*name, 16, 0, G_MAXUINT64, &key, NULL)) {
            listing found = look_at(key);
            g_array_append_val(entries, found);
        }
    }
    g_array_sort(entries, newest_first);
    uint64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++) {
        const listing *each = &g_array_index(entries, listing, i);
        bytes += each->bytes;
        /* The two sides of the last gate stay, however large. */
        bool fits = i < 2 || (i < HR_CACHE_MOST_ENTRIES && bytes >> 30 < HR_CACHE_MOST_GIB);
        if ((!each->used_ns || !fits) && try_lock(lock, each->key, IN_USE, F_WRLCK)) {
            if (look_at(each->key).used_ns == each->used_ns) {
                discard(each->key);
            }
            try_lock(lock, each->key, IN_USE, F_UNLCK);
        }
    }
}

void hr_cache_release(hr_cache_entry *entry) {
    if (entry->lock >= 0) {
        try_lock(entry->lock, entry->key, BEING_FILLED, F_UNLCK);
        try_lock(entry->lock, entry->key, IN_USE, F_UNLCK);
        trim(entry->lock);
        close(entry->lock);
    }
    g_free(entry->folder);
    g_free(entry);
}
