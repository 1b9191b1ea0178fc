#!/usr/bin/env bash
# fuzz.sh [SECONDS [PARSER...]]: runs libFuzzer on each parser, by default on all for 30 seconds.
# The corpus grows in build/fuzz/PARSER/corpus, and an input that fails is saved beside it.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
build=$(realpath -m "$here/../../build/fuzz")
parsers=("${@:2}")
((${#parsers[@]})) || mapfile -t parsers < <(ls "$here/seeds")

CC=clang CXX=clang++ cmake -S "$here/../.." -B "$build" --log-level=WARNING -DHEAPRIG_FUZZ=ON \
  -DHEAPRIG_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG='-O1 -g1'
cmake --build "$build" --parallel "$(nproc)" --target fuzzer

status=0
for parser in "${parsers[@]}"; do
  mkdir -p "$build/$parser/corpus"
  cd "$build/$parser"
  if HEAPRIG_FUZZ_TARGET=$parser G_SLICE=always-malloc "$build/harness/fuzz/fuzzer" \
    -max_total_time="${1:-30}" -timeout=10 corpus "$here/seeds/$parser" >log 2>&1; then
    echo "$parser: $(tail -n 1 log)"
  else
    echo "$parser: FAILED; see $PWD/log"
    status=1
  fi
done
exit $status
