/* A store opens from a read-only folder, whatever a killed writer left there. */
#include "support.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };
enum { WITH_LOG, WITHOUT_INDEX, CHECKPOINTED, READ_ONCE, MID_TRANSACTION, STATE_COUNT };

static void write_and_die(int state) {
    sqlite3 *database = NULL;
    sqlite3_open("out/results.db", &database);
    sqlite3_exec(database, state == MID_TRANSACTION ? "" : "PRAGMA journal_mode = WAL", NULL, NULL,
                 NULL);
    sqlite3_exec(database, "UPDATE runs SET label = 'last'", NULL, NULL, NULL);
    if (state == CHECKPOINTED) {
        sqlite3_close(database);
    } else if (state == MID_TRANSACTION) {
        sqlite3_exec(database, "BEGIN; UPDATE runs SET label = 'lost'", NULL, NULL, NULL);
        sqlite3_db_cacheflush(database);
    }
    raise(SIGKILL);
}

static void make_store(bool is_old) {
    g_autoptr(hr_store) store = scratch_store("out");
    keep_run(store, new_run("first"));
    g_clear_pointer(&store, hr_store_close);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    ck_assert(!is_old || (g_file_get_contents(HR_SOURCE_DIR "/results/tests/data/store-v1.db",
                                              &bytes, &size, NULL) &&
                          g_file_set_contents("out/results.db", bytes, (gssize)size, NULL)));
}

TEST_EACH(a_killed_writers_store_is_read_from_a_read_only_folder, 2 * STATE_COUNT) {
    int state = _i % STATE_COUNT;
    make_store(_i >= STATE_COUNT);
    pid_t writer = fork();
    if (writer == 0) {
        write_and_die(state);
    }
    waitpid(writer, NULL, 0);
    if (state == WITHOUT_INDEX) {
        ck_assert_int_eq(unlink("out/results.db-shm"), 0);
    } else if (state == READ_ONCE) {
        hr_store_close(hr_store_open("out", HR_STORE_READ, NULL));
    }
    g_autoptr(GDir) folder = g_dir_open("out", 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename("out", name, NULL);
        chmod(path, 0444);
    }
    ck_assert(chmod(".", 0755) == 0 && chmod("out", 0555) == 0);
    uid_t user = geteuid();
    if (user == 0 && seteuid(NOBODY) != 0) {
        SKIP("root cannot become another user here");
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_store) store = hr_store_open("out", HR_STORE_READ, &error);
    g_autoptr(hr_run) run = store ? hr_store_find_run(store, "last", &error) : NULL;
    ck_assert(seteuid(user) == 0 && chmod("out", 0755) == 0);
    ASSERT_OK(run);
}
