# `cmake --build build --target package` writes build/heaprig_VERSION_ARCHITECTURE.deb.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION
"Runs a JVM-style memory runtime, your own suites and any command on pinned
cores under real cgroup limits. It records allocation cost, pause latency and
footprint, draws them with gnuplot, and gates regressions.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The heaprig project" CACHE STRING "The .deb's Maintainer")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox (>= 5.4) | gnuplot-x11 | gnuplot-qt, valgrind, git")
# A font for PNG and PDF charts, the allocators, and what a suite of the user's own links.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core
       libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4
       libbenchmark-dev libgc-dev libjson-c-dev libutf8proc-dev libxxhash-dev pkg-config g++)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "default-jre-headless, libnetty-java, bash-completion")
include(CPack)
