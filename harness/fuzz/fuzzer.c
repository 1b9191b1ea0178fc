/* The libFuzzer program. $HEAPRIG_FUZZ_TARGET names the parser; fuzz.sh runs it. */
#include "targets.h"

#include <glib.h>
#include <stdint.h>

void __lsan_disable(void);
void __lsan_enable(void);
const char *__real_g_intern_string(const char *text);

/* Each time that its table of interned strings grows, GLib leaks the old one on purpose. */
const char *__wrap_g_intern_string(const char *text) {
    __lsan_disable();
    const char *interned = __real_g_intern_string(text);
    __lsan_enable();
    return interned;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    for (size_t i = 0; i < HR_FUZZ_TARGET_COUNT; i++) {
        if (g_strcmp0(hr_fuzz_targets[i].name, g_getenv("HEAPRIG_FUZZ_TARGET")) == 0) {
            g_autofree char *text = g_malloc0(length + 1);
            memcpy(text, bytes, length);
            hr_fuzz_targets[i].check(text, length);
            return 0;
        }
    }
    g_error("set HEAPRIG_FUZZ_TARGET to the name of a folder in harness/fuzz/seeds");
}
