#ifndef HR_PROCESS_HELPERS_CXX_LIBRARY_H
#define HR_PROCESS_HELPERS_CXX_LIBRARY_H

#include <dlfcn.h>

/* The C++ library's own operator of that name, past any allocator, and even if only a plug-in has
 * loaded the library. It calls malloc, or a program's replacement of a simpler operator. */
static inline void *hr_cxx_library_function(const char *symbol) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    library = library ? library : dlopen("libc++.so.1", RTLD_LAZY | RTLD_NOLOAD);
    library = library ? library : dlopen("libstdc++.so.6", RTLD_LAZY);
    return dlsym(library ? library : RTLD_NEXT, symbol);
}

#endif
