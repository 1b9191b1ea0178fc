#include "malloc_probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void report_malloc(void) {
    const char *path = getenv(HR_MALLOC_PROBE_VARIABLE);
    Dl_info found;
    const ElfW(Sym) *symbol = NULL;
    if (!path ||
        !dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &found, (void **)&symbol, RTLD_DL_SYMENT)) {
        return;
    }
    /* An executable that is not position-independent may hold just a stub that calls onward. */
    if (symbol && symbol->st_shndx == SHN_UNDEF && !dladdr(dlsym(RTLD_NEXT, "malloc"), &found)) {
        return;
    }
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        dprintf(file, "%s\n", found.dli_fname);
        close(file);
    }
}
