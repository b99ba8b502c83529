add_library(fuzzed_parsers STATIC application_files.cpp hook_records.cpp image_files.cpp mutation.cpp parsers.cpp
                                  project_files.cpp seeds.cpp trial_files.cpp)
target_link_libraries(fuzzed_parsers PUBLIC ortvet_http ortvet_watch GTest::gmock)
target_compile_options(fuzzed_parsers PRIVATE -O0)
ortvet_embed(fuzzed_parsers embedded_fixtures "${PROJECT_SOURCE_DIR}/tests/fixtures/released/0.1.0/snapshot.json"
                                             "${PROJECT_SOURCE_DIR}/tests/fixtures/lookup.ort")
ortvet_warnings(fuzzed_parsers)

if(ORTVET_SANITIZE MATCHES "fuzzer")
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_parsers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # This target exists so that the linter sees the fuzzer.
  add_library(fuzzer OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzzed_parsers)
endif()
ortvet_warnings(fuzzer)
