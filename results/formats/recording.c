#include "formats/recording.h"

#include "model/identity.h"

#include <math.h>
#include <string.h>

static void free_recorded_cell(void *item) {
    hr_recorded_cell *recorded = item;
    hr_cell_free(recorded->cell);
    g_ptr_array_unref(recorded->samples);
    g_free(recorded);
}

hr_recording *hr_recording_new(void) {
    hr_recording *recording = g_new0(hr_recording, 1);
    recording->notes = g_ptr_array_new_with_free_func(g_free);
    recording->run = hr_run_new(HR_RUN_IMPORTED);
    recording->cells = g_ptr_array_new_with_free_func(free_recorded_cell);
    recording->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return recording;
}

void hr_recording_free(hr_recording *recording) {
    if (recording) {
        hr_run_free(recording->run);
        g_ptr_array_unref(recording->cells);
        g_hash_table_unref(recording->by_key);
        g_ptr_array_unref(recording->notes);
        g_free(recording);
    }
}

hr_recorded_cell *hr_recording_cell(hr_recording *recording, const char *benchmark,
                                    const hr_pairs *axes) {
    g_autoptr(hr_cell) cell = hr_cell_new(benchmark);
    if (axes) {
        hr_pairs_set_all(&cell->axes, axes);
    }
    if (recording->axes) {
        hr_pairs_set_all(&cell->axes, recording->axes);
    }
    g_autofree char *key = hr_cell_key(cell, NULL);
    hr_recorded_cell *recorded = g_hash_table_lookup(recording->by_key, key);
    if (!recorded) {
        cell->position = recording->cells->len;
        recorded = g_new0(hr_recorded_cell, 1);
        recorded->cell = g_steal_pointer(&cell);
        recorded->samples = g_ptr_array_new_with_free_func((GDestroyNotify)hr_sample_free);
        recorded->threads = 1;
        g_ptr_array_add(recording->cells, recorded);
        g_hash_table_insert(recording->by_key, g_steal_pointer(&key), recorded);
    }
    return recorded;
}

bool hr_recorded_cell_claim(hr_recorded_cell *recorded, const char *origin, GError **error) {
    if (origin && recorded->origin && !g_str_equal(origin, recorded->origin)) {
        return hr_bad_input(error,
                            "%s was measured by both %s and %s; import their files separately, "
                            "each with its own --axis NAME=VALUE",
                            recorded->cell->benchmark, recorded->origin, origin);
    }
    recorded->origin = origin ? g_intern_string(origin) : recorded->origin;
    return true;
}

hr_sample *hr_recorded_cell_add_sample(hr_recorded_cell *recorded) {
    hr_sample *sample = hr_sample_new((int)recorded->samples->len);
    g_ptr_array_add(recorded->samples, sample);
    return sample;
}

bool hr_store_add_recording(hr_store *store, hr_recording *recording, GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    g_autoptr(GPtrArray) cells = HR_MAP(hr_recorded_cell, each, recording->cells, each->cell);
    hr_cells_guess_descriptions(cells);
    HR_EACH(const hr_recorded_cell, recorded, recording->cells) {
        if (recorded->operation) {
            hr_description draft = *recorded->cell->description;
            draft.operation = recorded->operation;
            recorded->cell->description = hr_description_intern(&draft);
        }
    }
    recording->run->finished = true;
    bool added = hr_store_add_run(store, recording->run, cells, error);
    HR_EACH(const hr_recorded_cell, recorded, recording->cells) {
        added = added && HR_ALL(hr_sample, sample, recorded->samples,
                                hr_store_add_sample(store, recorded->cell, sample, error));
        if (added) {
            hr_cell_summarise(recorded->cell, recorded->samples);
            hr_store_save_figures(store, recorded->cell);
        }
    }
    return hr_store_end(store, added, error);
}

double hr_ns_in_unit(const char *unit) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},     {"us", 1e3},    {"ms", 1e6},     {"s", 1e9},
                 {"min", 60e9}, {"hr", 3600e9}, {"day", 86400e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_strcmp0(unit, units[i].name) == 0) {
            return units[i].ns;
        }
    }
    return NAN;
}

void hr_recording_date(hr_recording *recording, int64_t unix_seconds) {
    int64_t *started = &recording->run->started_unix;
    *started = *started != 0 ? MIN(*started, unix_seconds) : unix_seconds;
}

bool hr_parse_date(const char *text, int64_t *unix_seconds) {
    /* GLib wants seconds, and no space before the zone, where `git log --format=%ci` has one. */
    g_autoptr(GString) full = g_string_new(text);
    g_string_replace(full, " +", "+", 1);
    g_string_replace(full, " -", "-", 1);
    if (!strpbrk(text, "T ")) {
        g_string_append(full, "T00:00:00");
    } else if (full->len == strlen("2000-01-01 00:00")) {
        g_string_append(full, ":00");
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(full->str, utc);
    if (date) {
        *unix_seconds = g_date_time_to_unix(date);
    }
    return date != NULL;
}
