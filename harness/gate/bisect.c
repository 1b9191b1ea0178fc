#include "gate/bisect.h"

#include "process/interruption.h"

typedef struct {
    hr_experiment *experiment;
    const hr_builder *builder;
    const hr_gate_options *options;
    GPtrArray *sought; /* hr_judgement: regressions of the whole range that may be the first */
    hr_commit good;    /* the last commit that is known to lack them */
    GArray *suspects;  /* hr_commit: those after it, up to the first that is known to have one */
} search;

typedef enum { GOOD, BAD, SKIPPED } finding;

static bool must_stop(const search *self) {
    int64_t deadline_us = self->builder->deadline_us;
    return hr_interrupted() || (deadline_us && g_get_monotonic_time() > deadline_us);
}

static hr_comparison *gate_commits(const search *self, const hr_commit *baseline,
                                   const hr_commit *candidate, GError **error) {
    g_autoptr(hr_build) before = hr_build_commit(self->builder, baseline, error);
    g_autoptr(hr_build) after = before ? hr_build_commit(self->builder, candidate, error) : NULL;
    g_autoptr(hr_store) store = after ? hr_store_open(NULL, HR_STORE_CREATE, error) : NULL;
    hr_gate_options options = *self->options;
    options.store = store;
    return store ? hr_gate_builds(self->experiment, &options, (hr_build *[]){before, after},
                                  &(bool){false}, error)
                 : NULL;
}

static gboolean is_of_same_cell(const void *one, const void *other) {
    g_autofree char *title = hr_judgement_title(one);
    g_autofree char *other_title = hr_judgement_title(other);
    return g_str_equal(title, other_title);
}

static bool is_status(const hr_judgement *judgement) {
    return judgement->metric == hr_metric_status();
}

/* A status is judged only when it is amiss, and a program that fails to start has no cells. */
static hr_verdict verdict_on(const hr_judgement *sought, const hr_comparison *comparison) {
    bool has_cell = false;
    bool has_failure = false;
    HR_EACH(const hr_judgement, each, comparison->judgements) {
        bool same_cell = is_of_same_cell(each, sought);
        if (same_cell && each->metric == sought->metric &&
            !isnan(each->budget) == !isnan(sought->budget)) {
            return each->verdict;
        }
        has_cell |= same_cell;
        has_failure |= is_status(each) && each->verdict >= HR_VERDICT_UNDECIDED;
    }
    return is_status(sought) && (has_cell || !has_failure) ? HR_VERDICT_UNCHANGED
                                                           : HR_VERDICT_UNDECIDED;
}

static GPtrArray *with_verdicts(const GPtrArray *sought, const hr_comparison *comparison,
                                hr_verdict mildest, hr_verdict worst) {
    return HR_FILTER(hr_judgement, each, sought,
                     verdict_on(each, comparison) >= mildest &&
                         verdict_on(each, comparison) <= worst);
}

#define REGRESSED(sought, comparison)                                                              \
    with_verdicts(sought, comparison, HR_VERDICT_REGRESSED, HR_VERDICT_REGRESSED)

/* The first of `sought` for whose cell `others` have nothing, or NULL. */
static const hr_judgement *left_out(const GPtrArray *sought, GPtrArray *others) {
    return HR_FIND(hr_judgement, each, sought,
                   !g_ptr_array_find_with_equal_func(others, each, is_of_same_cell, NULL));
}

/* One decided metric clears a cell, as its wall time is often undecided where its CPU time is not.
 */
static finding read_verdicts(search *self, const hr_comparison *comparison) {
    g_autoptr(GPtrArray) regressed = REGRESSED(self->sought, comparison);
    if (regressed->len) {
        g_ptr_array_unref(self->sought);
        self->sought = g_steal_pointer(&regressed);
        return BAD;
    }
    g_autoptr(GPtrArray) cleared =
        with_verdicts(self->sought, comparison, HR_VERDICT_UNCHANGED, HR_VERDICT_IMPROVED);
    return left_out(self->sought, cleared) ? SKIPPED : GOOD;
}

static finding try_commit(search *self, const hr_commit *start, const hr_commit *commit) {
    static const char *const names[] = {"good", "bad", "skipped, as the gate cannot judge it"};
    g_autoptr(GError) cause = NULL;
    g_autoptr(hr_comparison) comparison = gate_commits(self, start, commit, &cause);
    finding result = comparison ? read_verdicts(self, comparison) : SKIPPED;
    if (cause) {
        hr_note("%s", cause->message);
    }
    hr_note("%s is %s", commit->title, names[result]);
    return result;
}

static hr_commit *suspect(const search *self, guint index) {
    return &g_array_index(self->suspects, hr_commit, index);
}

/* The last suspect is known to be bad, so it is never tried. */
static bool choose_next(const search *self, GHashTable *skipped, guint *index) {
    guint count = self->suspects->len - 1;
    for (guint step = 0; step <= count; step++) {
        *index = step % 2 ? count / 2 - step / 2 - 1 : count / 2 + step / 2;
        if (*index < count && !g_hash_table_contains(skipped, suspect(self, *index)->id)) {
            return true;
        }
    }
    return false;
}

static void narrow(search *self) {
    const hr_commit start = self->good;
    G_GNUC_UNUSED g_autoptr(hr_build) kept_in_cache = hr_build_commit(self->builder, &start, NULL);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    for (guint index = 0; !must_stop(self) && choose_next(self, skipped, &index);) {
        hr_note("%u commits are left", self->suspects->len);
        finding result = try_commit(self, &start, suspect(self, index));
        if (result == GOOD) {
            self->good = *suspect(self, index);
            g_array_remove_range(self->suspects, 0, index + 1);
        } else if (result == BAD) {
            g_array_set_size(self->suspects, index + 1);
        } else {
            g_hash_table_add(skipped, (void *)suspect(self, index)->id);
        }
    }
}

/* If the one suspect is a merge, and the branch that it brought in has the regression, the commits
 * of that branch become the suspects. */
static bool enter_branch(search *self) {
    const char *root = self->builder->repository.root;
    g_autofree char *listed =
        self->suspects->len == 1 && !must_stop(self)
            ? HR_GIT(root, NULL, "log", "-1", "--format=%P", suspect(self, 0)->id, "--")
            : NULL;
    g_auto(GStrv) parents = g_strsplit(listed ?: "", " ", -1);
    for (char **parent = parents; *parent; parent++) {
        g_autofree char *base = HR_GIT(root, NULL, "merge-base", self->good.id, *parent);
        hr_commit fork;
        hr_commit tip;
        g_autoptr(GArray) branch =
            base && hr_git_find(root, base, &fork, NULL) && hr_git_find(root, *parent, &tip, NULL)
                ? hr_git_line(root, &fork, &tip, NULL)
                : NULL;
        if (branch && try_commit(self, &fork, &tip) == BAD) {
            self->good = fork;
            g_array_unref(self->suspects);
            self->suspects = g_steal_pointer(&branch);
            return true;
        }
    }
    return false;
}

static void narrow_filters(const search *self) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    HR_EACH(const hr_judgement, each, self->sought) {
        if (is_status(each)) {
            return; /* it may bear the name of a program, which no filter matches */
        }
        g_strv_builder_add(names, each->benchmark);
    }
    g_strfreev(self->experiment->filters);
    self->experiment->filters = g_strv_builder_end(names);
}

/* A budget that the range's start breaks too was not broken within the range. */
static bool drop_old_breaches(search *self, GError **error) {
    g_autoptr(hr_comparison) of_start = NULL;
    for (guint i = self->sought->len; i-- > 0;) {
        const hr_judgement *each = self->sought->pdata[i];
        if (isnan(each->budget)) {
            continue;
        }
        of_start = of_start ?: gate_commits(self, &self->good, &self->good, error);
        if (!of_start) {
            return false;
        }
        if (verdict_on(each, of_start) == HR_VERDICT_REGRESSED) {
            g_ptr_array_remove_index(self->sought, i);
        }
    }
    return true;
}

/* A fresh gate of the two neighbours checks the search, and gives the commit's own causes. */
static hr_comparison *confirm(const search *self, const GPtrArray *all, bool *is_confirmed) {
    const hr_commit *bad = suspect(self, self->suspects->len - 1);
    hr_comparison *comparison = must_stop(self) ? NULL : gate_commits(self, &self->good, bad, NULL);
    g_autoptr(GPtrArray) regressed = comparison ? REGRESSED(all, comparison) : NULL;
    *is_confirmed = regressed && regressed->len;
    const hr_judgement *other = *is_confirmed ? left_out(all, regressed) : NULL;
    if (other) {
        g_autofree char *title = hr_judgement_title(other);
        hr_comparison_note(
            comparison, "The range has other regressions, such as that of %s; bisect on from %s.",
            title, bad->title);
    }
    return comparison;
}

static bool run_search(search *self, const hr_commit *to, hr_bisection *found, GError **error) {
    g_autoptr(hr_comparison) whole = gate_commits(self, &self->good, to, error);
    if (!whole) {
        return false;
    }
    self->sought = REGRESSED(whole->judgements, whole);
    if (!drop_old_breaches(self, error)) {
        return false;
    }
    g_autoptr(GPtrArray) all = g_ptr_array_ref(self->sought);
    if (all->len) {
        narrow_filters(self);
        do {
            narrow(self);
        } while (enter_branch(self));
        found->comparison = confirm(self, all, &found->is_confirmed);
    } else {
        g_array_set_size(self->suspects, 0);
    }
    found->comparison = found->comparison ?: g_steal_pointer(&whole);
    return true;
}

bool hr_bisect(hr_experiment *experiment, const hr_builder *builder, const hr_gate_options *options,
               const hr_commit *from, const hr_commit *to, hr_bisection *found, GError **error) {
    search self = {experiment, builder, options, .good = *from,
                   .suspects = hr_git_line(builder->repository.root, from, to, error)};
    bool searched = self.suspects && run_search(&self, to, found, error);
    found->suspects = self.suspects;
    g_clear_pointer(&self.sought, g_ptr_array_unref);
    return searched;
}

void hr_bisection_clear(hr_bisection *found) {
    g_clear_pointer(&found->comparison, hr_comparison_free);
    g_clear_pointer(&found->suspects, g_array_unref);
}
