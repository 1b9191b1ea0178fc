#include "drivers/drivers.h"

#include "protocol/protocol.h"

extern const hr_driver hr_suite_driver, hr_google_benchmark_driver, hr_command_driver;

const hr_driver *const hr_drivers[] = {
    &hr_suite_driver,
    &hr_google_benchmark_driver,
    &hr_command_driver,
    NULL,
};

const hr_driver *hr_driver_for(const char *key) {
    const hr_driver *const *driver = hr_drivers;
    while (*driver && !g_str_equal((*driver)->key, key)) {
        driver++;
    }
    return *driver;
}

void hr_answer_clear(hr_answer *answer) {
    if (answer->process.listing) {
        g_string_free(answer->process.listing, TRUE);
        hr_process_clear(&answer->process);
        hr_mailbox_close(&answer->reply);
    }
}

/* A word with a placeholder has no value outside a cell. */
static const char *no_value(const char *axis G_GNUC_UNUSED, void *context G_GNUC_UNUSED) {
    return NULL;
}

bool hr_inquire(const hr_inquiry *inquiry, const char *const *options, hr_answer *answer,
                GError **error) {
    hr_process *process = &answer->process;
    *process = hr_process_new(inquiry->executable, inquiry->site->timeout_ns);
    if (inquiry->program) {
        hr_process_add_program(process, inquiry->program, no_value, NULL);
        process->directory = inquiry->site->directory;
    }
    hr_process_use_build(process, inquiry->site->build);
    hr_process_add_word(process, HR_DESCRIBE_FLAG);
    for (; options && *options; options++) {
        hr_process_add_word(process, "%s", *options);
    }
    hr_pairs_set(&process->environment, HR_REPLY_VARIABLE, hr_mailbox_path(&answer->reply));
    process->listing = g_string_new(NULL);
    return hr_process_run(process, error);
}
