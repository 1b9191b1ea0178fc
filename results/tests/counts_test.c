#include "compare/counts.h"
#include "test.h"

enum { MOST = 7 };

/* Each list ends with 0. With a profile, the first pair is the longest. */
static const struct {
    double baseline[MOST], candidate[MOST];
    bool has_profile, is_asked;
    const char *verdict;
    hr_need need;
} cases[] = {
    {{1000}, {1001}, false, false, "unchanged", HR_NEEDS_NOTHING},
    {{1000}, {1001}, false, true, "undecided", HR_NEEDS_A_PAIR},
    {{1000, 1000}, {1001, 1001}, false, true, "unchanged", HR_NEEDS_NOTHING},
    {{1000}, {1020}, false, false, "undecided", HR_NEEDS_A_PAIR},
    {{1000}, {1020}, true, false, "undecided", HR_NEEDS_A_PAIR},
    {{1000, 1000}, {1020, 1020}, false, false, "regressed", HR_NEEDS_THE_PROFILE},
    {{1000, 1000, 1000}, {1020, 1020, 1020}, true, false, "regressed", HR_NEEDS_NOTHING},
    {{1000, 1000}, {900, 900}, false, false, "improved", HR_NEEDS_NOTHING},
    /* A cost that is paid once weighs only in a brief sample, and a rare one only in a long one. */
    {{1000, 1100, 1100}, {1001, 1200, 1200}, true, false, "unchanged", HR_NEEDS_NOTHING},
    {{1000, 900, 900}, {1100, 900, 900}, true, false, "regressed", HR_NEEDS_NOTHING},
    /* Counts that scatter. */
    {{1000, 1050}, {1040, 1010}, false, false, NULL, HR_NEEDS_NOTHING},
    {{1000, 1050}, {1040, 1010}, false, true, "undecided", HR_NEEDS_A_PAIR},
    {{1000, 1050}, {1200, 1290}, false, false, "undecided", HR_NEEDS_A_PAIR},
    {{1000, 1050, 990, 1020, 1010, 1030},
     {1200, 1290, 1210, 1250, 1220, 1240},
     true,
     false,
     "regressed",
     HR_NEEDS_NOTHING},
};

TEST_EACH(a_count_decides_once_it_repeats_or_is_far_past_its_scatter, G_N_ELEMENTS(cases)) {
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)hr_sample_free);
    hr_counts counts = {.has_profile = cases[_i].has_profile, .repeats = 2};
    for (; cases[_i].baseline[counts.count] > 0; counts.count++) {
        hr_sample *before = hr_sample_new(-1);
        hr_sample *after = hr_sample_new(-1);
        hr_sample_set(before, HR_METRIC(instructions), cases[_i].baseline[counts.count]);
        hr_sample_set(after, HR_METRIC(instructions), cases[_i].candidate[counts.count]);
        g_ptr_array_add(samples, before);
        g_ptr_array_add(samples, after);
        counts.pairs[counts.count].baseline = before;
        counts.pairs[counts.count].candidate = after;
    }
    g_auto(hr_pairs) thresholds = {0};
    if (cases[_i].is_asked) {
        hr_pairs_set(&thresholds, "instructions", "0.008");
    }
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    hr_need need = hr_judge_count(comparison, &hr_every_cell, HR_METRIC(instructions), &counts,
                                  &(hr_paired_rules){&thresholds, 1e-4, false});
    const hr_judgement *judgement = hr_pointer_at(comparison->judgements, 0);
    ck_assert_pstr_eq(judgement ? hr_verdict_name(judgement->verdict) : NULL, cases[_i].verdict);
    ck_assert_int_eq(need, cases[_i].need);
}
