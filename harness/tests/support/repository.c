#include "repository.h"

hr_test_output hr_test_shell(const char *script) {
    g_autofree char *whole = g_strconcat(
        "commit() {\n"
        "  echo \"[ \\$name != a ] || cpu=$2\" >speed\n"
        "  echo \"pwd >>'$PWD/builds.log'; echo compiling $1; ${3:-true} && mkdir -p build && "
        "cp bench speed build\" >make.sh\n"
        "  git add bench speed make.sh e.yaml; git commit -qm \"change $1\"; git tag \"$1\"\n"
        "}\n",
        script, NULL);
    return hr_test_spawn((const char *const[]){"/bin/sh", "-ec", whole, NULL});
}

void hr_test_make_repository(const char *script) {
    g_autofree char *cache = g_build_filename(hr_test_folder(), "cache", NULL);
    const char *const variables[][2] = {{"XDG_CACHE_HOME", cache},
                                        {"HEAPRIG", hr_test_heaprig},
                                        {"SCRIPTS", HR_SOURCE_DIR "/results/nightly"},
                                        {"GITHUB_STEP_SUMMARY", "summary.md"},
                                        {"GIT_CONFIG_GLOBAL", "/dev/null"},
                                        {"GIT_AUTHOR_NAME", "test"},
                                        {"GIT_COMMITTER_NAME", "test"},
                                        {"EMAIL", "test@example.com"},
                                        {"GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"}};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_setenv(variables[i][0], variables[i][1], TRUE);
    }
    hr_test_write_build(".", "a b", ". \"${0%/*}/speed\"");
    ASSERT_STATUS(hr_test_shell("git init -qb main .; echo 'samples: 1' >>e.yaml"), 0);
    ASSERT_STATUS(hr_test_shell(script), 0);
}
