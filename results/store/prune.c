#include "store/database.h"

#define OF_OLD_RUNS "cell IN (SELECT id FROM cells WHERE run IN old_runs);"

bool hr_store_prune(hr_store *store, int keep, int64_t *pruned_runs, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    /* A gate has one run of each of its two kinds, so counting by kind keeps both or neither. */
    hr_store_execute(store,
                     "CREATE TEMP TABLE old_runs AS SELECT id FROM ("
                     "  SELECT id, pruned, row_number() OVER ("
                     "    PARTITION BY kind = 'baseline', kind = 'candidate'"
                     "    ORDER BY started DESC, id DESC) AS age"
                     "  FROM runs WHERE finished) "
                     "WHERE age > ? AND NOT pruned",
                     SQL_VALUES(SQL_INTEGER(keep)));
    *pruned_runs = hr_store_execute(store, "SELECT count(*) FROM old_runs", NULL);
    hr_store_script(store, "DELETE FROM readings WHERE " OF_OLD_RUNS
                           "DELETE FROM distributions WHERE " OF_OLD_RUNS
                           "DELETE FROM samples WHERE " OF_OLD_RUNS
                           "UPDATE runs SET pruned = 1 WHERE id IN old_runs;"
                           "DROP TABLE old_runs;");
    if (!hr_store_end(store, true, error)) {
        return false;
    }
    if (*pruned_runs > 0) {
        hr_store_script(store, "VACUUM");
    }
    return hr_store_check(store, error);
}
