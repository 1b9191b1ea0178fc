/* Any command. Its operation is one whole run. A sample is several runs, back to back, in two
 * cases. Under a CPU quota, a short run would fit inside a period and escape it. And the first run
 * in a new cgroup is the slowest, which shows in a short command, so a `sample_time` is filled with
 * more. */
#include "drivers/drivers.h"

#include <errno.h>
#include <unistd.h>

/* Calibration's first run is traced, so it may be this many times as long as later ones. */
enum { TRACING_FACTOR = 10 };

static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error G_GNUC_UNUSED) {
    hr_workload *workload = hr_workload_new(inquiry->program->name->text);
    workload->operation = HR_RUN_OF_A_COMMAND;
    hr_workload_offer_mallocs(workload);
    g_ptr_array_add(found, workload);
    return true;
}

/* It is a process apart, with the command's variables but not its strategy or its limits. */
static bool prepare(hr_job *job, GError **error) {
    if (!job->preparer) {
        return true;
    }
    hr_program program = *job->workload->program;
    program.words = program.preparation;
    g_auto(hr_process) process = hr_process_new(job->preparer, job->site->timeout_ns);
    process.directory = job->directory ?: job->site->directory;
    hr_process_add_program(&process, &program, hr_job_placeholder, job);
    hr_process_use_build(&process, job->site->build);
    if (!hr_process_run(&process, error)) {
        return false;
    }
    if (!hr_process_succeeded(&process, job->cell)) {
        hr_process_blame(&process, job->cell, job->cell->status, "`prepare`: %s",
                         job->cell->message);
    } else if (job->input && access(job->input, R_OK) != 0) {
        hr_process_blame(&process, job->cell, HR_CELL_FAILED, "after `prepare`, cannot read %s: %s",
                         job->input, g_strerror(errno));
    }
    return true;
}

static void ask(hr_attempt *attempt) {
    const hr_job *job = attempt->job;
    hr_process *process = &attempt->process;
    process->input = job->input;
    process->statuses = job->workload->program->exit_statuses;
    process->is_silenced = job->workload->program->discards_output && !attempt->calibrates;
    if (attempt->metered || job->preparer) {
        process->least_ns = job->preparer ? 0 : attempt->wanted_ns;
        return;
    }
    uint64_t wanted_ns = job->repeats ? job->target_ns : 0;
    process->runs = attempt->operations;
    process->least_ns = attempt->calibrates ? MAX(job->aim_ns, wanted_ns) : job->least_ns;
    if (job->repeats && !job->least_ns) {
        process->warm_up_ns = attempt->calibrates       ? TRACING_FACTOR * wanted_ns
                              : attempt->operations > 1 ? UINT64_MAX
                                                        : 0;
    }
}

static bool read_run(hr_attempt *attempt) {
    const hr_supervision *result = &attempt->process.result;
    attempt->measured.start_ns = result->warm_ns;
    uint64_t span_ns = hr_time_span_ns(attempt->measured);
    if (attempt->job->preparer && !attempt->metered && span_ns < attempt->job->least_ns) {
        return hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_SKIPPED,
                                "it ends too soon for the quota to bind, and with `prepare` it "
                                "cannot run back to back; lengthen it, or shorten `cpu_period`");
    }
    double runs = (double)result->runs;
    attempt->operations = result->runs;
    hr_sample_set(attempt->sample, HR_METRIC(time), (double)span_ns / runs);
    hr_sample_set(attempt->sample, HR_METRIC(cpu_time), (double)result->cpu_ns / runs);
    hr_sample_set(attempt->sample, HR_METRIC(page_faults), (double)result->page_faults / runs);
    hr_sample_set(attempt->sample, HR_METRIC(throughput), runs * 1e9 / (double)span_ns);
    return true;
}

const hr_driver hr_command_driver = {.key = "command",
                                     .options = "jvm cwd stdin stdout prepare exit_statuses",
                                     .is_command = true,
                                     .discover = discover,
                                     .prepare = prepare,
                                     .ask = ask,
                                     .read = read_run};
