ortvet_layer(cli
  SOURCES arguments.cpp check.cpp completion.cpp console.cpp diff.cpp explain.cpp findings.cpp fix.cpp hub.cpp
          manual.cpp progress.cpp question.cpp serve.cpp serving.cpp
  USES http daemon hub app render
  LIBRARIES CLI11::CLI11 spdlog::spdlog)

add_executable(ortvet main.cpp)
target_link_libraries(ortvet PRIVATE ortvet_cli)
if(ORTVET_JEMALLOC AND JEMALLOC_FOUND)
  target_link_libraries(ortvet PRIVATE PkgConfig::JEMALLOC)
endif()
set_target_properties(ortvet PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
ortvet_warnings(ortvet)
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
