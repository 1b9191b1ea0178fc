#!/usr/bin/env bash
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/support.sh"

# Projects that use heaprig in the ways that install_test.sh leaves out.
install_into "$scratch/prefix"
heaprig=$scratch/prefix/bin/heaprig

# measures BUILD EXPERIMENT BENCHMARK [OPTION...]
measures() {
  quietly "$heaprig" run "$2" --build "$1" --samples 1 --sample-time 1ms --no-report -o out "${@:4}"
  "$heaprig" export out --format csv >table.csv
  grep -q "$3.*,ok,time," table.csv
}

# fetching EXAMPLE: makes the example's project fetch heaprig in place of finding it.
fetching() {
  if [[ ! -d $scratch/origin ]]; then
    mkdir "$scratch/origin"
    cp -r "$source_folder"/{CMakeLists.txt,runtime,harness,results,plots,suites} "$scratch/origin"
    git -C "$scratch/origin" init -q -b main
    git -C "$scratch/origin" add .
    git -C "$scratch/origin" -c user.name=test -c user.email=test@localhost commit -qm heaprig
  fi
  sed -i "s|^find_package(heaprig.*|include(FetchContent)\\
FetchContent_Declare(heaprig GIT_REPOSITORY file://$scratch/origin GIT_TAG main)\\
FetchContent_MakeAvailable(heaprig)|" "$1/CMakeLists.txt"
}

# with_variants EXAMPLE: adds a benchmark on the runtime, which refuses to build without variants.
with_variants() {
  cat >"$1/arrays.c" <<'END'
#include <heaprig/bench_runtime.h>
#include <heaprig/object.h>

static void run(hr_bench *bench, uint64_t operations) {
    for (hr_ref array; operations > 0; operations--) {
        hr_bench_check(hr_allocate_array(bench->thread, HR_REF, 8 + HR_VARIANT, &array));
    }
}

HR_BENCHMARK(.name = "mine/arrays", HR_ON_RUNTIME, .run = run)
END
  echo 'heaprig_add_variants(my_suite arrays.c)' >>"$1/CMakeLists.txt"
}

test_pkg_config_builds_both_examples() {
  local flags
  export PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(find "$scratch/prefix" -name pkgconfig)
  read -ra flags < <(pkg-config --cflags --libs heaprig-runtime)
  cc -O2 "$source_folder/runtime/example/list.c" "${flags[@]}" -o list
  sums_its_list ./list
  read -ra flags < <(pkg-config --cflags --libs heaprig)
  cc -O2 "$source_folder/suites/example/queue.c" "${flags[@]}" -o my_suite
  measures . "$source_folder/suites/example/queue.yaml" mine/queue
}

test_find_package_takes_a_build_tree_and_gives_variants() {
  copy_example suites mine
  with_variants mine
  build_project mine build -DCMAKE_PREFIX_PATH="$build_folder"
  measures build mine/queue.yaml mine/arrays --set poll=flag --set layout=nocoops
}

test_fetch_content_gives_the_suite_library_variants_and_the_command() {
  copy_example suites mine
  with_variants mine
  fetching mine
  contains "$(cmake -S mine -B c-only 2>&1 || true)" 'add CXX'
  sed -i 's/^project(my_suite C/& CXX/' mine/CMakeLists.txt
  build_project mine build
  measures build mine/queue.yaml mine/arrays

  quietly cmake build -DHEAPRIG_PARTS=all
  quietly cmake --build build --parallel "$(nproc)" --target heaprig
  heaprig=build/_deps/heaprig-build/bin/heaprig measures build mine/queue.yaml mine/queue
}

test_fetch_content_gives_the_runtime_alone_optimised() {
  copy_example runtime list
  fetching list
  sed -i 's/^include(FetchContent)/set(HEAPRIG_PARTS runtime)\n&/' list/CMakeLists.txt
  build_project list build -DCMAKE_BUILD_TYPE= -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  sums_its_list build/list
  grep -q -- '-O2 .*gc/evacuate\.c' build/compile_commands.json
}

test_missing_libraries_are_all_named_with_their_packages() {
  local output
  if output=$(PKG_CONFIG_LIBDIR=$PWD PKG_CONFIG_PATH='' cmake -S "$source_folder" -B build 2>&1); then
    fail "it configured without its libraries"
  fi
  contains "$output" 'apt-get install libutf8proc-dev libxxhash-dev'
  contains "$output" libhwloc-dev
}

run_tests
