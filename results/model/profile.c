#include "model/profile.h"

#include <math.h>

char *hr_place_text(const hr_place *place) {
    return place->file && place->line > 0 ? g_strdup_printf("%s:%d", place->file, place->line)
                                          : g_strdup(place->file);
}

GArray *hr_profile_new(void) {
    return g_array_sized_new(FALSE, FALSE, sizeof(hr_cost), 1);
}

void hr_profile_add(GArray *profile, hr_cost cost) {
    cost.callers = g_intern_string(cost.callers ?: "");
    cost.callees = g_intern_string(cost.callees ?: "");
    cost.place.function = g_intern_string(cost.place.function);
    cost.place.file = g_intern_string(cost.place.file);
    g_array_append_val(profile, cost);
}

static char *names_of(const hr_frame *first, const hr_frame *end) {
    GString *names = g_string_new("");
    for (; first < end; first++) {
        g_string_append_c(g_string_append(names, first->place.function), '\n');
    }
    return g_string_free(names, FALSE);
}

void hr_profile_add_stack(GArray *profile, const hr_metric *metric, const GArray *frames,
                          double value) {
    const hr_frame *first = &g_array_index(frames, hr_frame, 0);
    const hr_frame *end = first + frames->len;
    const hr_frame *charged = end - 1;
    for (const hr_frame *each = first; each < end; each++) {
        charged = each->is_system ? charged : each;
    }
    g_autofree char *callers = names_of(first, charged);
    g_autofree char *callees = names_of(charged + 1, end);
    hr_profile_add(profile, (hr_cost){metric, callers, charged->place, value, callees});
}

/* Two builds have their sources in different folders. */
static const char *file_name_of(const hr_place *place) {
    return place->file ? strrchr(place->file, '/') ?: place->file : NULL;
}

static int compare_places(const hr_place *a, const hr_place *b) {
    return g_strcmp0(a->function, b->function)
               ?: g_strcmp0(file_name_of(a), file_name_of(b)) ?: a->line - b->line;
}

static int by_stack(const void *left, const void *right) {
    const hr_cost *a = left;
    const hr_cost *b = right;
    return strcmp(a->metric->name, b->metric->name)
               ?: compare_places(&a->place, &b->place)
               ?: strcmp(a->callers, b->callers) ?: strcmp(a->callees, b->callees);
}

void hr_profile_merge(GArray *profile) {
    g_array_sort(profile, by_stack);
    hr_cost *costs = &g_array_index(profile, hr_cost, 0);
    guint kept = 0;
    for (guint i = 0; i < profile->len; i++) {
        if (kept && by_stack(&costs[kept - 1], &costs[i]) == 0) {
            costs[kept - 1].value += costs[i].value;
        } else {
            costs[kept++] = costs[i];
        }
    }
    g_array_set_size(profile, kept);
}

double hr_profile_total(const GArray *profile, const hr_metric *metric) {
    double total = 0;
    HR_EACH(const hr_cost, cost, profile) {
        total += cost->metric == metric ? cost->value : 0;
    }
    return total;
}

void hr_profile_scale(GArray *profile, const hr_metric *metric, double total) {
    double factor = total / hr_profile_total(profile, metric);
    for (guint i = 0; isfinite(factor) && i < profile->len; i++) {
        hr_cost *cost = &g_array_index(profile, hr_cost, i);
        cost->value *= cost->metric == metric ? factor : 1;
    }
}

static int by_place(const void *left, const void *right) {
    return compare_places(&((const hr_cause *)left)->place, &((const hr_cause *)right)->place);
}

static double change_of(const hr_cause *cause) {
    return fabs(cause->candidate - cause->baseline);
}

static int largest_first(const void *left, const void *right) {
    return (change_of(left) < change_of(right)) - (change_of(left) > change_of(right));
}

static void add_side(GArray *lines, const GArray *profile, const hr_metric *metric,
                     bool is_candidate) {
    HR_EACH(const hr_cost, cost, profile) {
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
        sum.place = by_line && each->candidate > 0 ? each->place : sum.place;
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
