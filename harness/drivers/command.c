/* Any command. Its operation is one whole run. A short one would fit inside a period of a CPU quota
 * and escape it, so under a quota a sample is several runs, back to back. */
#include "drivers/drivers.h"

static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error G_GNUC_UNUSED) {
    hr_workload *workload = hr_workload_new(inquiry->program->name->text);
    workload->operation = "one run of the command";
    hr_workload_offer_mallocs(workload);
    g_ptr_array_add(found, workload);
    return true;
}

static void ask(hr_attempt *attempt) {
    hr_process *process = &attempt->process;
    process->runs = attempt->operations;
    process->least_ns = attempt->calibrates ? attempt->job->aim_ns : attempt->job->least_ns;
}

static bool read_run(hr_attempt *attempt) {
    const hr_supervision *result = &attempt->process.result;
    double span_ns = (double)hr_time_span_ns(attempt->measured);
    double runs = (double)result->runs;
    attempt->operations = result->runs;
    hr_sample_set(attempt->sample, HR_METRIC(time), span_ns / runs);
    hr_sample_set(attempt->sample, HR_METRIC(cpu_time), (double)result->cpu_ns / runs);
    hr_sample_set(attempt->sample, HR_METRIC(throughput), runs * 1e9 / span_ns);
    return true;
}

const hr_driver hr_command_driver = {
    "command", "jvm", .is_command = true, .discover = discover, .ask = ask, .read = read_run};
