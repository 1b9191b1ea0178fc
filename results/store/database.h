/* SQL for the store's own files.
 *
 * The first failure sticks: later statements do nothing until hr_store_check hands it over. So a
 * function runs its statements in a row, and checks once. */
#ifndef HR_STORE_DATABASE_H
#define HR_STORE_DATABASE_H

#include "store/store.h"

struct hr_store {
    struct sqlite3 *database;
    char *directory;
    char *path;
    bool writing;
    int depth;   /* of hr_store_begin */
    int lock_fd; /* of results.lock, or -1 */
    GError *failure;
    GHashTable *statements;  /* prepared, by the address of their SQL */
    GHashTable *ids;         /* by hr_metric or hr_description */
    GHashTable *descriptors; /* the reverse */
};

typedef struct {
    enum { HR_SQL_END, HR_SQL_INTEGER, HR_SQL_REAL, HR_SQL_TEXT, HR_SQL_BLOB, HR_SQL_PAIRS } type;
    int64_t integer; /* also a blob's size */
    double real;
    const void *data;
} hr_sql_value;

// clang-format off
#define SQL_INTEGER(value) {HR_SQL_INTEGER, (int64_t)(value), 0, NULL}
#define SQL_REAL(value) {HR_SQL_REAL, 0, value, NULL}
#define SQL_TEXT(value) {HR_SQL_TEXT, 0, 0, value}
#define SQL_BLOB(value, size) {HR_SQL_BLOB, (int64_t)(size), 0, value}
#define SQL_PAIRS(value) {HR_SQL_PAIRS, 0, 0, value}
#define SQL_VALUES(...) (const hr_sql_value[]){__VA_ARGS__, {HR_SQL_END, 0, 0, NULL}}
// clang-format on

typedef struct {
    hr_store *store;
    struct sqlite3_stmt *statement;
    int column;
} hr_query;

/* `sql` is a literal, and `values` fills its question marks or is NULL. */
hr_query hr_query_start(hr_store *store, const char *sql, const hr_sql_value *values);
bool hr_query_next(hr_query *query);
void hr_query_clear(hr_query *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_query, hr_query_clear)

/* Each reads the row's next column. Text and blobs last until the next row; null is NULL or NAN. */
int64_t hr_query_integer(hr_query *query);
double hr_query_real(hr_query *query);
const char *hr_query_text(hr_query *query);
const void *hr_query_blob(hr_query *query, size_t *size);
void hr_query_pairs(hr_query *query, hr_pairs *pairs);
const hr_metric *hr_query_metric(hr_query *query);
const hr_description *hr_query_description(hr_query *query);
void hr_query_profile(hr_query *query, GArray *profile); /* appends to it */
/* Three columns: cpu_model, topology and memory_bytes. */
hr_machine hr_query_machine(hr_query *query);
/* The index of the text in the NULL-terminated `names`. */
unsigned hr_query_choice(hr_query *query, const char *const *names);

/* Runs a statement to its end. It returns the first column of the last row, or 0 with no rows. */
int64_t hr_store_execute(hr_store *store, const char *sql, const hr_sql_value *values);

/* Runs an INSERT, and returns the new row's id. RETURNING would slow an import by a quarter. */
int64_t hr_store_insert(hr_store *store, const char *sql, const hr_sql_value *values);

/* Runs `insert` with each of `rows`, which are whole rows of that table in another store. Their
 * `run` or `cell` becomes `owner`, and their other ids the target's. Returns the last new id. */
int64_t hr_store_copy_rows(hr_store *target, const char *insert, int64_t owner, hr_query *rows);

/* What the column of a profile holds; NULL for NULL. */
char *hr_profile_text(const GArray *profile);

/* Runs several statements. */
void hr_store_script(hr_store *store, const char *sql);

/* Each adds the descriptor to the store if it is new there. No description has the id 0. */
int64_t hr_store_metric_id(hr_store *store, const hr_metric *metric);
int64_t hr_store_description_id(hr_store *store, const hr_description *description);

/* Both make a failure stick: SQLite's last, or damage that the caller has met. */
void hr_store_keep_failure(hr_store *store);
void hr_store_damaged(hr_store *store, const char *cause);

/* Returns whether all went well since the last check. */
bool hr_store_check(hr_store *store, GError **error);

/* Creates the tables in an empty file, and refuses any file that is not a store we can read. */
bool hr_store_prepare_schema(hr_store *store, hr_store_mode mode, GError **error);

/* Puts a private copy in the place of the open database, which is closed. */
void hr_store_take_copy(hr_store *store);

/* Turns the tables of version 1 into those of version 2, inside the caller's transaction. */
void hr_store_migrate_from_1(hr_store *store);

#endif
