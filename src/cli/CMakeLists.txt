# The command line: it parses arguments and wires the other layers together.
ortvet_layer(cli EXCLUDE "^main[.]cpp"
  USES http agent watch
  LIBRARIES CLI11::CLI11 spdlog::spdlog)

add_executable(ortvet main.cpp)
target_link_libraries(ortvet PRIVATE ortvet_cli)
if(ORTVET_JEMALLOC AND JEMALLOC_FOUND)
  target_link_libraries(ortvet PRIVATE PkgConfig::JEMALLOC)
endif()
set_target_properties(ortvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
ortvet_warnings(ortvet)
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
