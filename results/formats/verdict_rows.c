/* The rows of a comparison in words and figures, for every format that people read. */
#include "formats/verdicts.h"

#include <math.h>

enum { MOST_FOLDED_NOTES = 5 };

static bool is_count(const hr_judgement *judgement) {
    return g_str_equal(judgement->metric->unit, HR_UNIT_COUNT);
}

/* A slight change is noise, unless it was counted or is what the verdict rests on. */
static double shown_ratio(const hr_judgement *judgement) {
    bool matters = is_count(judgement) || judgement->verdict == HR_VERDICT_REGRESSED ||
                   judgement->verdict == HR_VERDICT_IMPROVED;
    return !matters && fabs(judgement->ratio - 1) < 0.0005 ? 1 : judgement->ratio;
}

/* The change is estimated from the pairs, in which drift cancels. The two medians hold that drift
 * and may even differ the other way, so the candidate is then shown as the baseline, changed. */
static double shown_candidate(const hr_judgement *judgement) {
    double ratio = shown_ratio(judgement);
    double baseline = judgement->baseline;
    g_autofree char *change = hr_format_slight_change(ratio);
    g_autofree char *of_medians = hr_format_slight_change(judgement->candidate / baseline);
    if (!isfinite(ratio) || !isfinite(baseline) || g_str_equal(change, of_medians)) {
        return judgement->candidate;
    }
    return baseline + (ratio - 1) * fabs(baseline);
}

/* A threshold of 25% is a factor of 1.25 either way, so a fall of 20% has reached it. */
static double shown_threshold(const hr_judgement *judgement) {
    double threshold = judgement->threshold;
    bool has_fallen = judgement->ratio < 1 && (judgement->verdict == HR_VERDICT_REGRESSED ||
                                               judgement->verdict == HR_VERDICT_IMPROVED);
    return has_fallen && 1 - judgement->ratio < threshold ? threshold / (1 + threshold) : threshold;
}

static char *range_text(double low, double high, char *(*format)(double ratio)) {
    g_autofree char *from = format(low);
    g_autofree char *to = format(high);
    return g_str_equal(from, to) ? g_steal_pointer(&from) : g_strconcat(from, " to ", to, NULL);
}

static char *interval_text(const hr_judgement *judgement) {
    if (isnan(judgement->ci_low)) {
        return NULL;
    }
    if (judgement->ci_low == judgement->ci_high) {
        return g_strdup("exact");
    }
    bool is_slight = shown_ratio(judgement) != 1 && fabs(judgement->ratio - 1) < 0.0005;
    return range_text(judgement->ci_low, judgement->ci_high,
                      is_slight ? hr_format_slight_change : hr_format_change);
}

/* `unchanged` rules out only a regression, so its change may be past the threshold the other way.
 */
static bool is_unproved_gain(const hr_judgement *judgement) {
    bool rises = judgement->metric->better == HR_BENCH_HIGHER_IS_BETTER;
    return judgement->verdict == HR_VERDICT_UNCHANGED &&
           (rises ? judgement->ratio - 1 : 1 - judgement->ratio) > judgement->threshold;
}

/* The lead's note, then the twins that tell more: a rate only restates a time. */
static char *note_text(const hr_verdict_row *row) {
    GString *note = g_string_new(row->lead->note);
    const char *separator = note->len ? "; " : "";
    if (is_unproved_gain(row->lead)) {
        g_string_append_printf(note, "%sno worse, and not proved better", separator);
    }
    for (guint i = 0; row->lead->verdict > HR_VERDICT_MOVED && i < row->twins->len; i++) {
        const hr_judgement *twin = row->twins->pdata[i];
        bool agrees = twin->verdict == row->lead->verdict;
        bool is_restated = hr_metric_is_rate(twin->metric) &&
                           (!agrees || fabs(twin->ratio * row->lead->ratio - 1) < 0.02);
        if (!is_restated) {
            g_autofree char *change = hr_format_change(twin->ratio);
            g_string_append_printf(note, "%s%s %s", separator, twin->metric->name,
                                   agrees ? change : hr_verdict_name(twin->verdict));
            separator = ", ";
        }
    }
    return g_string_free(note, note->len == 0);
}

/* Each is NULL where it does not apply. */
typedef struct {
    char *baseline, *candidate, *change, *interval, *note;
} row_texts;

static row_texts texts_of(const hr_verdict_row *row) {
    const hr_judgement *lead = row->lead;
    row_texts texts = {.interval = interval_text(lead), .note = note_text(row)};
    texts.change = isnan(lead->ratio) ? NULL : hr_format_slight_change(shown_ratio(lead));
    bool has_budget = !isnan(lead->budget) && lead->verdict == HR_VERDICT_REGRESSED;
    hr_format_pair(has_budget ? lead->budget : lead->baseline, shown_candidate(lead),
                   lead->metric->unit, &texts.baseline, &texts.candidate);
    if (has_budget) {
        g_clear_pointer(&texts.baseline, g_free); /* the note gives it */
    }
    return texts;
}

static void add_row(hr_table *table, const hr_verdict_row *row) {
    const hr_judgement *lead = row->lead;
    row_texts texts = texts_of(row);
    double threshold = shown_threshold(lead);
    hr_table_add_text(table, hr_verdict_name(lead->verdict));
    hr_table_add_text(table, row->title);
    hr_table_add_text(table, lead->metric->name);
    hr_table_take_number(table, texts.baseline, lead->baseline);
    hr_table_take_number(table, texts.candidate, shown_candidate(lead));
    hr_table_take_number(table, texts.change, lead->ratio);
    hr_table_take_text(table, texts.interval);
    hr_table_take_number(
        table, isfinite(threshold) ? g_strdup_printf("%g%%", round(threshold * 1000) / 10) : NULL,
        threshold);
    hr_table_add_number(table, lead->samples > 0 ? (double)lead->samples : NAN);
    hr_table_take_text(table, texts.note);
}

hr_table *hr_verdict_table(const GArray *rows, hr_verdict worst, hr_verdict mildest) {
    hr_table *table = hr_table_new("verdict", "benchmark", "metric", "baseline", "candidate",
                                   "change", "95% interval", "threshold", "samples", "note", NULL);
    HR_EACH(const hr_verdict_row, row, rows) {
        if (row->lead->verdict <= worst && row->lead->verdict >= mildest) {
            add_row(table, row);
        }
    }
    return table;
}

static void append_part(GString *line, const char *before, char *part, const char *after) {
    if (part) {
        g_string_append_printf(line, "%s%s%s", before, part, after);
    }
    g_free(part);
}

char *hr_verdict_row_text(const hr_verdict_row *row) {
    GString *line = g_string_new(hr_verdict_name(row->lead->verdict));
    row_texts texts = texts_of(row);
    const char *link = texts.baseline ? " → " : ", ";
    append_part(line, ", ", texts.baseline, "");
    append_part(line, link, texts.candidate, "");
    append_part(line, ", ", texts.change, "");
    append_part(line, " (", texts.interval, ")");
    append_part(line, ": ", texts.note, "");
    return g_string_free(line, FALSE);
}

/* ---- The rows that are only counted ---- */

/* A wider threshold, or a cell that is out of memory on both sides, must not vanish in a count. */
static void add_folded_notes(GPtrArray *sentences, GPtrArray *notes) {
    g_ptr_array_sort(notes, hr_compare_texts);
    guint next = 0;
    for (guint told = 0; next < notes->len && told < MOST_FOLDED_NOTES; told++) {
        guint first = next;
        while (next < notes->len && g_str_equal(notes->pdata[next], notes->pdata[first])) {
            next++;
        }
        g_ptr_array_add(sentences, g_strdup_printf("In %u of them, %s.", next - first,
                                                   (const char *)notes->pdata[first]));
    }
    if (next < notes->len) {
        g_ptr_array_add(sentences,
                        g_strdup_printf("%u more notes are in --format csv.", notes->len - next));
    }
}

static void fold_moved(GPtrArray *sentences, const GArray *rows) {
    guint count = 0;
    double low = NAN;
    double high = NAN;
    const char *slowest = NULL;
    HR_EACH(const hr_verdict_row, row, rows) {
        const hr_judgement *lead = row->lead;
        if (lead->verdict == HR_VERDICT_MOVED) {
            double ratio = hr_metric_is_rate(lead->metric) ? 1 / lead->ratio : lead->ratio;
            count++;
            slowest = ratio > fmax(high, 1) ? row->title : slowest;
            low = fmin(low, ratio);
            high = fmax(high, ratio);
        }
    }
    if (count > 0) {
        g_autofree char *range = range_text(low, high, hr_format_change);
        GString *sentence = g_string_new(NULL);
        g_string_printf(
            sentence,
            "%u moved (time %s): the work is the same, and only the addresses of the code differ.",
            count, range);
        append_part(sentence, " That slowed ", g_strdup(slowest), " most.");
        g_ptr_array_add(sentences, g_string_free(sentence, FALSE));
    }
}

static void fold_unchanged(GPtrArray *sentences, const GArray *rows) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;
    HR_EACH(const hr_verdict_row, row, rows) {
        if (row->lead->verdict != HR_VERDICT_UNCHANGED) {
            continue;
        }
        count++;
        for (guint t = 0; t <= row->twins->len; t++) {
            const hr_judgement *each = t == 0 ? row->lead : row->twins->pdata[t - 1];
            if (each->note) {
                g_ptr_array_add(notes, g_strdup_printf("%s: %s", each->metric->name, each->note));
            }
        }
    }
    if (count > 0) {
        g_ptr_array_add(sentences, g_strdup_printf("%u unchanged.", count));
        add_folded_notes(sentences, notes);
    }
}

GPtrArray *hr_verdict_folds(const GArray *rows) {
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    fold_moved(sentences, rows);
    fold_unchanged(sentences, rows);
    return sentences;
}
