#include "profiles.h"

GArray *hr_test_profile(const char *program, const char *words) {
    g_autofree char *yaml = g_strdup_printf(
        "{programs: [{name: subject, %s}], samples: 1, meters: {profile: true}}", program);
    ASSERT_STATUS(RUN(yaml), 0);
    const hr_cell *cell = hr_test_cell(words);
    ck_assert_pstr_eq(hr_pairs_get(&cell->metered, "profile"), NULL);
    g_autoptr(hr_store) store = hr_store_open("out", HR_STORE_READ, NULL);
    return hr_store_load_profile(store, cell, NULL);
}

double hr_test_share(const GArray *profile, const char *function) {
    double sum = 0;
    for (guint i = 0; i < profile->len; i++) {
        const hr_cost *cost = &g_array_index(profile, hr_cost, i);
        sum += cost->metric == HR_METRIC(time) && g_str_equal(cost->place.function, function)
                   ? cost->value
                   : 0;
    }
    return sum / hr_profile_total(profile, HR_METRIC(time));
}
