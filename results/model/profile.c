#include "model/profile.h"

#include <math.h>

GArray *hr_profile_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(hr_cost));
}

void hr_profile_add(GArray *profile, hr_cost cost) {
    cost.callers = g_intern_string(cost.callers ?: "");
    cost.place.function = g_intern_string(cost.place.function);
    cost.place.file = g_intern_string(cost.place.file);
    g_array_append_val(profile, cost);
}

static int by_place(const void *left, const void *right) {
    const hr_place *a = &((const hr_cause *)left)->place;
    const hr_place *b = &((const hr_cause *)right)->place;
    return g_strcmp0(a->function, b->function) ?: g_strcmp0(a->file, b->file) ?: a->line - b->line;
}

static double change_of(const hr_cause *cause) {
    return fabs(cause->candidate - cause->baseline);
}

static int largest_first(const void *left, const void *right) {
    return (change_of(left) < change_of(right)) - (change_of(left) > change_of(right));
}

static void add_side(GArray *lines, const GArray *profile, const hr_metric *metric,
                     bool is_candidate) {
    for (guint i = 0; profile && i < profile->len; i++) {
        const hr_cost *cost = &g_array_index(profile, hr_cost, i);
        if (cost->metric == metric) {
            hr_cause line = {metric, cost->place, is_candidate ? 0 : cost->value,
                             is_candidate ? cost->value : 0};
            g_array_append_val(lines, line);
        }
    }
}

/* Sums the sorted entries from `*next` on that share its function and, if asked, its line. */
static hr_cause take_alike(const GArray *entries, guint *next, bool by_line) {
    hr_cause sum = g_array_index(entries, hr_cause, (*next)++);
    for (; *next < entries->len; (*next)++) {
        const hr_cause *each = &g_array_index(entries, hr_cause, *next);
        if (by_line ? by_place(each, &sum) != 0 : each->place.function != sum.place.function) {
            break;
        }
        sum.baseline += each->baseline;
        sum.candidate += each->candidate;
    }
    return sum;
}

GArray *hr_profile_changes(const GArray *baseline, const GArray *candidate,
                           const hr_metric *metric) {
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(hr_cause));
    add_side(entries, baseline, metric, false);
    add_side(entries, candidate, metric, true);
    g_array_sort(entries, by_place);
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(hr_cause));
    for (guint next = 0; next < entries->len;) {
        guint next_line = next;
        hr_cause function = take_alike(entries, &next, false);
        double sign = function.candidate < function.baseline ? -1 : 1;
        for (double most = 0; next_line < next;) {
            hr_cause line = take_alike(entries, &next_line, true);
            if (sign * (line.candidate - line.baseline) > most) {
                most = sign * (line.candidate - line.baseline);
                function.place = line.place;
            }
        }
        if (change_of(&function) > 0) {
            g_array_append_val(causes, function);
        }
    }
    g_array_sort(causes, largest_first);
    return causes;
}
