/* Tests for harness/packaging/tests/skip_test.sh to run. */
#include "test.h"

#include <signal.h>
#include <stdlib.h>

TEST_EACH(second_needs_a_tool, 2) {
    if (_i == 1) {
        SKIP("no %s here", "tool");
    }
    ck_assert_ptr_null(getenv("SAMPLE_FAILS"));
}

TEST_DIES(dies_with_a_tool, SIGTERM) {
    SKIP("no tool to die with");
}
