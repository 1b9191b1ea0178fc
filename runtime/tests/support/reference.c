#include "reference.h"

#include "test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 32, MISMATCHES_SHOWN = 20 };

typedef struct {
    char *line;
    size_t capacity;
    char *cells[MAX_COLUMNS];
    size_t count;
} row;

struct reference_table {
    char *path;
    FILE *file;
    row header;
    row current;
    size_t line_number;
    size_t compared;
    size_t mismatches;
};

static bool read_row(reference_table *table, row *into) {
    do {
        if (getline(&into->line, &into->capacity, table->file) < 0) {
            return false;
        }
        table->line_number++;
        into->line[strcspn(into->line, "\r\n")] = '\0';
    } while (into->line[0] == '\0');
    into->count = 0;
    for (char *rest = into->line; rest && into->count < MAX_COLUMNS;) {
        into->cells[into->count++] = strsep(&rest, "\t");
    }
    return true;
}

reference_table *reference_open(const char *file_name) {
    const char *folder = getenv("HEAPRIG_REFERENCE_DIR");
    reference_table *table = calloc(1, sizeof *table);
    ck_assert_int_gt(asprintf(&table->path, "%s/%s",
                              folder ? folder : HR_SOURCE_DIR "/runtime/tests/reference",
                              file_name),
                     0);
    table->file = fopen(table->path, "r");
    ck_assert_msg(table->file && read_row(table, &table->header), "cannot read %s", table->path);
    return table;
}

bool reference_next(reference_table *table) {
    return read_row(table, &table->current);
}

const char *reference_text(const reference_table *table, const char *column) {
    for (size_t i = 0; i < table->header.count && i < table->current.count; i++) {
        if (strcmp(table->header.cells[i], column) == 0) {
            return table->current.cells[i];
        }
    }
    ck_abort_msg("%s:%zu: no column %s", table->path, table->line_number, column);
    return "";
}

long long reference_number(const reference_table *table, const char *column) {
    return strtoll(reference_text(table, column), NULL, 10);
}

bool reference_is(const reference_table *table, const char *column, const char *text) {
    return strcmp(reference_text(table, column), text) == 0;
}

void reference_expect(reference_table *table, const char *column, const char *actual) {
    table->compared++;
    if (!reference_is(table, column, actual) && table->mismatches++ < MISMATCHES_SHOWN) {
        fprintf(stderr, "%s:%zu: %s should be %s, not %s\n", table->path, table->line_number,
                column, reference_text(table, column), actual);
    }
}

void reference_expect_number(reference_table *table, const char *column, long long actual) {
    char text[24];
    snprintf(text, sizeof text, "%lld", actual);
    reference_expect(table, column, text);
}

void reference_close(reference_table *table) {
    ck_assert_msg(table->compared > 0 && table->mismatches == 0, "%s: %zu of %zu answers differ",
                  table->path, table->mismatches, table->compared);
    fclose(table->file);
    free(table->header.line);
    free(table->current.line);
    free(table->path);
    free(table);
}
