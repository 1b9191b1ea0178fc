/* The libFuzzer program. $HEAPRIG_FUZZ_TARGET names the parser; fuzz.sh runs it. */
#include "targets.h"

#include <glib.h>
#include <stdint.h>

/* Replaces GLib's, which leaks its table on purpose each time that the table grows. */
const char *g_intern_string(const char *string) {
    static GStringChunk *strings;
    strings = strings ? strings : g_string_chunk_new(4096);
    return string ? g_string_chunk_insert_const(strings, string) : NULL;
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
