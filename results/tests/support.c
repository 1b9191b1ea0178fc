#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *walk) {
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch(void) {
    if (!scratch) {
        scratch = g_dir_make_tmp("heaprig-results-XXXXXX", NULL);
        ck_assert(scratch && chdir(scratch) == 0);
        atexit(remove_scratch);
    }
}

hr_store *scratch_store(const char *name) {
    enter_scratch();
    g_autoptr(GError) error = NULL;
    hr_store *store = hr_store_open(name, HR_STORE_CREATE, &error);
    ASSERT_OK(store);
    return store;
}

double normal(GRand *random) {
    double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * M_PI * g_rand_double(random));
}

hr_recording *new_run(const char *label) {
    hr_recording *recording = hr_recording_new();
    recording->run->kind = HR_RUN_MEASURED;
    recording->run->label = g_strdup(label);
    return recording;
}

hr_recorded_cell *add_level(hr_recording *run, const char *benchmark, const char *metric,
                            double level, guint count) {
    hr_recorded_cell *recorded = hr_recording_cell(run, benchmark, NULL);
    for (guint i = 0; i < count; i++) {
        hr_sample *sample = i < recorded->samples->len ? recorded->samples->pdata[i]
                                                       : hr_recorded_cell_add_sample(recorded);
        hr_sample_set(sample, hr_metric_find(metric),
                      level * (1 + (2.0 * i + 1 - count) / count / 100));
    }
    return recorded;
}

void keep_run(hr_store *store, hr_recording *run) {
    g_autoptr(GError) error = NULL;
    ASSERT_OK(hr_store_add_recording(store, run, &error));
    hr_recording_free(run);
}

loaded_run load_run(hr_store *store, const char *label) {
    g_autoptr(GError) error = NULL;
    loaded_run loaded = {hr_store_find_run(store, label, &error), NULL};
    ASSERT_OK(loaded.run);
    loaded.summary = hr_summary_load(store, loaded.run, &error);
    ASSERT_OK(loaded.summary);
    return loaded;
}

void loaded_run_clear(loaded_run *loaded) {
    hr_summary_free(loaded->summary);
    hr_run_free(loaded->run);
}

const hr_figure *figure_of(const loaded_run *loaded, guint cell, const char *metric) {
    ck_assert_uint_lt(cell, loaded->summary->cells->len);
    const hr_figure *figure = hr_cell_figure(loaded->summary->cells->pdata[cell], metric);
    ck_assert_msg(figure, "no figure for %s", metric);
    return figure;
}
