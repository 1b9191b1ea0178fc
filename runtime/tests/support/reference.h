/* Reads the tables of answers that were recorded from real JDKs, Netty and Airlift Slice. They come
 * from $HEAPRIG_REFERENCE_DIR, by default runtime/tests/reference.
 *
 *     reference_table *table = reference_open("arrays.tsv");
 *     while (reference_next(table)) {
 *         reference_expect_number(table, "size", size_of(reference_text(table, "type")));
 *     }
 *     reference_close(table);
 */
#ifndef HR_TEST_REFERENCE_H
#define HR_TEST_REFERENCE_H

#include <stdbool.h>

typedef struct reference_table reference_table;

reference_table *reference_open(const char *file_name);
bool reference_next(reference_table *table);

/* A column of the current row. The text lasts until the next row. */
const char *reference_text(const reference_table *table, const char *column);
long long reference_number(const reference_table *table, const char *column);
bool reference_is(const reference_table *table, const char *column, const char *text);

/* Each prints the row if the column holds something else, and counts the mismatch. */
void reference_expect(reference_table *table, const char *column, const char *actual);
void reference_expect_number(reference_table *table, const char *column, long long actual);

/* Fails the test if there was a mismatch, or if nothing was compared. */
void reference_close(reference_table *table);

#endif
