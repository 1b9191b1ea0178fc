#include "store/database.h"
#include "support/file.h"

#include <errno.h>
#include <sqlite3.h>
#include <unistd.h>

#define FILE_NAME "results.db"

enum { PATIENCE_MS = 120000 };

static void finalize_statement(void *statement) {
    sqlite3_finalize(statement);
}

bool hr_store_exists(const char *directory) {
    g_autofree char *path = g_build_filename(directory, FILE_NAME, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static bool prepare_folder(const hr_store *store, hr_store_mode mode, GError **error) {
    if (mode != HR_STORE_CREATE) {
        return hr_store_exists(store->directory) ||
               hr_bad_input(error, "%s: no results.db there; give a folder that --out wrote to",
                            store->directory);
    }
    return g_mkdir_with_parents(store->directory, 0777) == 0 ||
           hr_bad_input(error, "%s: cannot make the folder: %s", store->directory,
                        g_strerror(errno));
}

static void connect_to(hr_store *store, const char *file, int flags) {
    if (sqlite3_open_v2(file, &store->database, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        hr_store_keep_failure(store);
    }
    sqlite3_busy_timeout(store->database, PATIENCE_MS);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static bool must_write_to_read(const hr_store *store) {
    int code = sqlite3_exec(store->database, "PRAGMA schema_version", NULL, NULL, NULL);
    return (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) && access(store->path, R_OK) == 0;
}

/* What a killed writer left takes files beside the store to recover, which a read-only folder
 * refuses. So it is recovered from copies. */
static void recover_elsewhere(hr_store *store) {
    static const char *const endings[] = {"", "-wal", "-journal", "-shm"};
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_dir_make_tmp("heaprig-store-XXXXXX", &cause);
    g_autofree char *copy = g_strconcat(folder, "/" FILE_NAME, NULL);
    for (size_t i = 0; !cause && i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *original = g_strconcat(store->path, endings[i], NULL);
        g_autofree char *target = g_strconcat(copy, endings[i], NULL);
        g_autoptr(GMappedFile) file = g_file_test(original, G_FILE_TEST_EXISTS)
                                          ? g_mapped_file_new(original, FALSE, &cause)
                                          : NULL;
        if (file) {
            g_file_set_contents_full(target, g_mapped_file_get_contents(file) ?: "",
                                     (gssize)g_mapped_file_get_length(file),
                                     G_FILE_SET_CONTENTS_NONE, 0600, &cause);
        }
    }
    if (cause) {
        hr_cannot_measure(&store->failure, "%s: cannot recover it in a temporary copy: %s",
                          store->path, cause->message);
    } else {
        sqlite3_close(store->database);
        connect_to(store, copy, 0);
        hr_store_take_copy(store);
    }
    if (folder) {
        hr_folder_remove(folder);
    }
}

hr_store *hr_store_open(const char *directory, hr_store_mode mode, GError **error) {
    g_autoptr(hr_store) store = g_new0(hr_store, 1);
    store->directory = g_strdup(directory);
    store->path = g_build_filename(directory ?: "(private)", FILE_NAME, NULL);
    store->lock_fd = -1;
    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    store->ids = g_hash_table_new(NULL, NULL);
    store->descriptors = g_hash_table_new(NULL, NULL);
    if (directory && !prepare_folder(store, mode, error)) {
        return NULL;
    }
    /* SQLite reads a name that starts with "file:" as a URI. */
    g_autofree char *file =
        g_strconcat(g_path_is_absolute(store->path) ? "" : "./", store->path, NULL);
    connect_to(store, directory ? file : "", mode == HR_STORE_CREATE ? SQLITE_OPEN_CREATE : 0);
    if (!store->failure && mode == HR_STORE_READ && must_write_to_read(store)) {
        recover_elsewhere(store);
    }
    if (!hr_store_check(store, error) || !hr_store_prepare_schema(store, mode, error)) {
        return NULL;
    }
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (mode != HR_STORE_READ) {
        /* With a write-ahead log a commit needs no fsync. If another process is in the way, the
         * store is as safe in the mode that it is in. */
        store->writing = true;
        sqlite3_exec(store->database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
                     NULL, NULL, NULL);
    }
    return g_steal_pointer(&store);
}

void hr_store_take_copy(hr_store *store) {
    sqlite3 *copy = NULL;
    sqlite3_open("", &copy);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", store->database, "main");
    int copied = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (copied != SQLITE_DONE && !store->failure) {
        hr_cannot_measure(&store->failure,
                          "%s: cannot make the temporary copy that reading this store takes: %s",
                          store->path, sqlite3_errstr(copied));
    }
    g_hash_table_remove_all(store->statements);
    sqlite3_close(store->database);
    store->database = copy;
}

void hr_store_close(hr_store *store) {
    if (!store) {
        return;
    }
    g_hash_table_unref(store->statements);
    int is_refused = true;
    if (store->database) {
        sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, -1, &is_refused);
    }
    if (!is_refused) {
        /* The last to close leaves one plain file, even if it only read what a killed writer left.
         * That can be copied, or read from a read-only folder. */
        sqlite3_busy_timeout(store->database, 0);
        sqlite3_exec(store->database, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(store->database);
    if (store->lock_fd >= 0) {
        close(store->lock_fd);
    }
    g_hash_table_unref(store->ids);
    g_hash_table_unref(store->descriptors);
    g_clear_error(&store->failure);
    g_free(store->directory);
    g_free(store->path);
    g_free(store);
}

const char *hr_store_directory(const hr_store *store) {
    return store->directory;
}
