#include "malloc_probe.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma weak hr_metered_malloc

static const char *provider_of(void *scope, const char *function) {
    Dl_info found;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(dlsym(scope, function), &found, (void **)&symbol, RTLD_DL_SYMENT)) {
        return NULL;
    }
    /* An executable that is not position-independent may hold just a stub that calls onward. */
    if (symbol && symbol->st_shndx == SHN_UNDEF && !dladdr(dlsym(RTLD_NEXT, function), &found)) {
        return NULL;
    }
    Dl_info meter;
    if (hr_metered_malloc && dladdr(hr_metered_malloc, &meter) &&
        meter.dli_fbase == found.dli_fbase && !dladdr(hr_metered_malloc(), &found)) {
        return NULL;
    }
    return found.dli_fname;
}

static bool is_rival(const char *library) {
    void *opened = strstr(library, LIBC_SO) ? NULL : dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return opened && provider_of(opened, "malloc") == library;
}

static bool allocates(const char *function) {
    static const char *const stems[] = {"alloc",  "memalign", "_new",    "_Zn",
                                        "strdup", "strndup",  "realpath"};
    bool found = false;
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
        found |= strstr(function, stems[i]) != NULL;
    }
    return found && !strstr(function, "stats");
}

static ElfW(Xword) dynamic_value(const struct link_map *object, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = object->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) {
        entry++;
    }
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The dynamic linker relocates these addresses only where it can write to them. */
static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag) {
    ElfW(Addr) address = dynamic_value(object, tag);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (const void *)(address < object->l_addr ? address + object->l_addr : address);
}

static void report_imports(int file, const struct link_map *object, ElfW(Sxword) table,
                           ElfW(Sxword) size) {
    const ElfW(Rela) *relocations = dynamic_table(object, table);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    for (size_t i = dynamic_value(object, size) / sizeof *relocations; i-- > 0;) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const char *function = names + symbol->st_name;
        if (symbol->st_shndx == SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT &&
            allocates(function) && strcmp(function, "malloc") != 0) {
            const char *provider = provider_of(RTLD_DEFAULT, function);
            if (provider && is_rival(provider)) {
                dprintf(file, "%d %s %s\n", getpid(), function, provider);
            }
        }
    }
}

__attribute__((constructor)) static void report_malloc(void) {
    const char *path = getenv(HR_MALLOC_PROBE_VARIABLE);
    const char *provider = path ? provider_of(RTLD_DEFAULT, "malloc") : NULL;
    int file = provider ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0) {
        return;
    }
    char line[PATH_MAX + 32]; /* dprintf would allocate, and the meter would count that */
    snprintf(line, sizeof line, "%d malloc %s\n", getpid(), provider);
    if (write(file, line, strlen(line)) > 0 && getenv(HR_MALLOC_IMPORTS_VARIABLE)) {
        for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
            report_imports(file, object, DT_JMPREL, DT_PLTRELSZ);
            report_imports(file, object, DT_RELA, DT_RELASZ);
        }
        dlerror();
    }
    close(file);
}
