/* The causes of a regression, as a table that a long C++ name cannot wreck. */
#include "formats/verdicts.h"

#include "model/profile.h"
#include "support/list.h"

#include <string.h>

enum { MOST_CAUSES = 8, WIDEST_FUNCTION = 64, WIDEST_PLACE = 40, DEEPEST = 4 };

/* Puts "…" for what lies within more than `kept` brackets. Unpaired ones, as of operator<, stay. */
static char *elide_brackets(const char *name, int kept) {
    GString *text = g_string_new(NULL);
    int depth = 0;
    bool is_operator = false;
    for (const char *at = name; *at; at++) {
        is_operator = strchr("<>-=", *at) &&
                      (is_operator || (at - name >= 8 && strncmp(at - 8, "operator", 8) == 0));
        depth -= !is_operator && depth > 0 && strchr(">)", *at);
        if (depth <= kept) {
            g_string_append_c(text, *at);
        } else if (!g_str_has_suffix(text->str, "…")) {
            g_string_append(text, "…");
        }
        depth += !is_operator && strchr("<(", *at);
    }
    return g_string_free(text, FALSE);
}

/* Takes `text`. The end of a name or of a path says the most. */
static char *keep_end(char *text, glong width) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    glong length = g_utf8_strlen(valid, -1);
    g_free(text);
    return length <= width
               ? g_steal_pointer(&valid)
               : g_strconcat("…", g_utf8_offset_to_pointer(valid, length - width + 1), NULL);
}

static char *short_function(const char *name) {
    char *text = g_utf8_make_valid(name, -1);
    for (int kept = DEEPEST; kept >= 0 && g_utf8_strlen(text, -1) > WIDEST_FUNCTION; kept--) {
        g_autofree char *longer = text;
        text = elide_brackets(longer, kept);
    }
    return keep_end(text, WIDEST_FUNCTION);
}

const GArray *hr_verdict_row_causes(const hr_verdict_row *row) {
    const GArray *causes = row->lead->causes;
    for (guint i = 0; !causes && i < row->twins->len; i++) {
        causes = ((const hr_judgement *)row->twins->pdata[i])->causes;
    }
    return causes && causes->len > 0 ? causes : NULL;
}

static void add_cause(hr_table *table, const hr_cause *cause) {
    char *before = NULL;
    char *after = NULL;
    char *where = hr_place_text(&cause->place);
    hr_format_pair(cause->baseline, cause->candidate, cause->metric->unit, &before, &after);
    hr_table_add_text(table, cause->metric->name);
    hr_table_take_number(table, before, cause->baseline);
    hr_table_take_number(table, after, cause->candidate);
    hr_table_take_text(table, short_function(cause->place.function));
    hr_table_take_text(table, where ? keep_end(where, WIDEST_PLACE) : NULL);
}

hr_table *hr_cause_table(const GArray *rows, guint index) {
    const hr_verdict_row *row = &g_array_index(rows, hr_verdict_row, index);
    if (!hr_verdict_row_causes(row)) {
        return NULL;
    }
    g_autoptr(GPtrArray) explained =
        HR_FILTER(const hr_verdict_row, each, rows,
                  hr_verdict_row_causes(each) && g_str_equal(each->title, row->title));
    if (explained->pdata[0] != row) {
        return NULL;
    }
    hr_table *table = hr_table_new("metric", "baseline", "candidate", "function", "where", NULL);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    HR_EACH(const hr_verdict_row, each, explained) {
        const GArray *causes = hr_verdict_row_causes(each);
        for (guint i = 0; i < MIN(causes->len, MOST_CAUSES); i++) {
            const hr_cause *cause = &g_array_index(causes, hr_cause, i);
            if (HR_ALL(const hr_cause, other, shown,
                       other->metric != cause->metric ||
                           !g_str_equal(other->place.function, cause->place.function) ||
                           g_strcmp0(other->place.file, cause->place.file) != 0)) {
                g_ptr_array_add(shown, (void *)cause);
                add_cause(table, cause);
            }
        }
    }
    return table;
}
