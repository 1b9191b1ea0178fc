#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

command -v aarch64-linux-gnu-gcc >/dev/null ||
  skip "there is no cross compiler (Debian: gcc-aarch64-linux-gnu libc6-dev-arm64-cross)"

# The headers of xxHash and utf8proc are the same on every architecture, and the example links
# neither library.
test_the_runtime_compiles_for_aarch64_and_collects_there() {
  build_project "$source_folder" build -DHEAPRIG_PARTS=runtime -DHEAPRIG_TESTS=OFF \
    -DHEAPRIG_WERROR=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
  aarch64-linux-gnu-gcc -O2 -static -I"$source_folder/runtime/include" \
    "$source_folder/runtime/example/list.c" build/runtime/libhr_runtime.a -lm -o list
  command -v qemu-aarch64 >/dev/null ||
    skip "it compiles, but qemu-aarch64 is missing (Debian: qemu-user)"
  sums_its_list qemu-aarch64 ./list
}

run_tests
