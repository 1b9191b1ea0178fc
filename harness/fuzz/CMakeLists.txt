add_library(hr_fuzz_targets STATIC targets.c)
target_link_libraries(hr_fuzz_targets PUBLIC hr_gate hr_explain)

hr_add_test(parsers_property_test SOURCES property_test.c
            LIBRARIES hr_fuzz_targets hr_cli_test_support)

# Without HEAPRIG_FUZZ it has no main(), and is only compiled.
if(HEAPRIG_FUZZ)
  add_executable(fuzzer fuzzer.c)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzzer.c)
endif()
target_link_libraries(fuzzer PRIVATE hr_fuzz_targets)
