#include "model/run.h"

#include "support/units.h"

#include <string.h>

enum { SHORT_COMMIT = 12 };

bool hr_machine_alike(const hr_machine *a, const hr_machine *b) {
    /* What the kernel keeps for itself differs a little from boot to boot. */
    uint64_t larger = MAX(a->memory_bytes, b->memory_bytes);
    return g_strcmp0(a->cpu_model, b->cpu_model) == 0 && g_strcmp0(a->topology, b->topology) == 0 &&
           larger - MIN(a->memory_bytes, b->memory_bytes) <= larger / 20;
}

char *hr_machine_text(const hr_machine *machine) {
    GString *text = g_string_new(machine->cpu_model ? machine->cpu_model : "unknown processor");
    if (machine->topology) {
        g_string_append_printf(text, ", %s", machine->topology);
    }
    if (machine->memory_bytes > 0) {
        g_autofree char *memory = hr_format_quantity((double)machine->memory_bytes, HR_UNIT_BYTES);
        g_string_append_printf(text, ", %s", memory);
    }
    return g_string_free(text, FALSE);
}

hr_run *hr_run_new(hr_run_kind kind) {
    hr_run *run = g_new0(hr_run, 1);
    run->kind = kind;
    return run;
}

void hr_run_free(hr_run *run) {
    if (!run) {
        return;
    }
    char *texts[] = {run->uid,    run->name,     run->description,       run->label,
                     run->commit, run->command,  run->experiment,        run->plan,
                     run->kernel, run->compiler, run->machine.cpu_model, run->machine.topology,
                     run->flags};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_free(texts[i]);
    }
    hr_pairs_clear(&run->facts);
    hr_pairs_clear(&run->thresholds);
    g_free(run);
}

bool hr_run_is_part(const hr_run *run) {
    return run->shard_index > 0 || hr_pairs_get(&run->facts, HR_FILTER_FACT);
}

bool hr_run_is_of_history(const hr_run *run) {
    return run->finished && run->shard_index == 0 &&
           (run->kind == HR_RUN_MEASURED || run->kind == HR_RUN_IMPORTED);
}

bool hr_run_is_dirty(const hr_run *run) {
    return g_strcmp0(hr_pairs_get(&run->facts, HR_DIRTY_FACT), "yes") == 0;
}

GStrv hr_run_sets(const hr_run *run) {
    g_autoptr(GStrvBuilder) sets = g_strv_builder_new();
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(run->command ?: "", NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        if (g_str_has_prefix(*word, "--set=")) {
            g_strv_builder_add(sets, *word + strlen("--set="));
        } else if (g_str_equal(*word, "--set") && word[1]) {
            g_strv_builder_add(sets, *++word);
        }
    }
    return g_strv_builder_end(sets);
}

char *hr_run_short_commit(const hr_run *run) {
    bool is_hash = run->commit && g_regex_match_simple("^[0-9a-f]{40,64}$", run->commit, 0, 0);
    return is_hash ? g_strndup(run->commit, SHORT_COMMIT) : g_strdup(run->commit);
}

char *hr_run_title(const hr_run *run) {
    return run->label ? g_strdup(run->label) : g_strdup_printf("#%" G_GINT64_FORMAT, run->id);
}

char *hr_run_date(const hr_run *run) {
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(run->started_unix);
    return date ? g_date_time_format_iso8601(date) : g_strdup("unknown");
}
