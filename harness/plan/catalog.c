#include "plan/catalog.h"

#include "axes/axes.h"
#include "drivers/drivers.h"
#include "process/prefix.h"

static const uint64_t shipped_timeout_ns = UINT64_C(60000000000);

static void adopt(hr_workload *workload, const hr_driver *driver, hr_inquiry *inquiry) {
    workload->driver = driver;
    workload->program = inquiry->program;
    workload->executable = g_intern_string(inquiry->executable);
    HR_EACH(const hr_axis, axis, workload->axes) {
        if (axis->name && hr_harness_axis(axis->name)) {
            hr_process_blame(&inquiry->listed.process, inquiry->verdict, HR_CELL_FAILED,
                             "its axis \"%s\" is the harness's; rename it", axis->name);
        }
    }
}

static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error) {
    const char *kind = inquiry->program ? inquiry->program->kind : hr_drivers[0]->key;
    if (inquiry->executable) {
        if (!hr_inquire(inquiry, NULL, &inquiry->listed, error)) {
            return false;
        }
        hr_process_succeeded(&inquiry->listed.process, inquiry->verdict);
    }
    for (const hr_driver *const *driver = hr_drivers;
         inquiry->verdict->status == HR_CELL_OK && !found->len; driver++) {
        if (!*driver) {
            hr_process_blame(&inquiry->listed.process, inquiry->verdict, HR_CELL_FAILED,
                             "lists no benchmarks; if it is neither a heaprig suite nor a Google "
                             "Benchmark executable, use `command:`");
        } else if (g_str_equal((*driver)->key, kind) &&
                   !(*driver)->discover(inquiry, found, error)) {
            return false;
        }
        for (unsigned i = 0; i < found->len; i++) {
            adopt(found->pdata[i], *driver, inquiry);
        }
    }
    return true;
}

bool hr_catalog_add_program(GPtrArray *workloads, const hr_program *program, const char *executable,
                            const hr_site *site, GError **error) {
    g_autofree char *name =
        program ? g_strdup(program->name->text) : g_path_get_basename(executable);
    g_autoptr(hr_cell) verdict = hr_cell_new(name);
    g_autoptr(GPtrArray) found = hr_workloads_new();
    hr_inquiry inquiry = {executable, program, site, .verdict = verdict};
    bool asked = discover(&inquiry, found, error);
    if (verdict->status != HR_CELL_OK) {
        hr_workload *stub = hr_workload_new(name);
        adopt(stub, NULL, &inquiry);
        stub->broken = g_steal_pointer(&verdict);
        g_ptr_array_set_size(found, 0);
        g_ptr_array_add(found, stub);
    }
    hr_workloads_number_namesakes(found);
    hr_answer_clear(&inquiry.listed);
    g_ptr_array_extend_and_steal(workloads, g_steal_pointer(&found));
    return asked;
}

bool hr_catalog_add_shipped(GPtrArray *workloads, const char *prefix, const char *build,
                            GError **error) {
    const hr_site site = {.build = build, .timeout_ns = shipped_timeout_ns};
    g_autofree char *folder = g_build_filename(prefix, HR_SUITES_FOLDER, NULL);
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (hr_is_executable_file(path) &&
            !hr_catalog_add_program(workloads, NULL, path, &site, error)) {
            return false;
        }
    }
    return true;
}
