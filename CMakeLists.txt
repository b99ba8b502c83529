cmake_minimum_required(VERSION 3.21)
project(ortvet VERSION 0.2.0 DESCRIPTION "Diagnostics for ONNX Runtime" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

option(ORTVET_TESTS "Build the unit tests" ON)
option(ORTVET_JEMALLOC "Use jemalloc if it is installed" ON)
option(ORTVET_WERROR "Treat compiler warnings as errors" OFF)
set(ORTVET_SANITIZE "" CACHE STRING "What to give -fsanitize=")

if(ORTVET_SANITIZE)
  set(ORTVET_JEMALLOC OFF)
  # The helper is C and is built without sanitizers, because the runtimes that it loads are not instrumented.
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=${ORTVET_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer"
                                " -D_GLIBCXX_ASSERTIONS")
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
else()
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND NOT ORTVET_TARGET)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

find_package(Threads REQUIRED)
include(StopToken)
if(ORTVET_TARGET)
  include(SelfContained)
else()
  include(Dependencies)
endif()
include(Layers)
include(Embed)

# Each layer uses only those before it.
foreach(folder src/core src/platform src/formats src/archives src/knowledge probes src/trials src/watch src/packages src/checks
               src/fixes src/diagnose src/explain src/diff src/render src/store src/net src/app src/events src/daemon src/agent
               src/hub src/http src/cli bench)
  add_subdirectory(${folder})
endforeach()

include(Install)

if(ORTVET_TESTS)
  enable_testing()
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/unit)
endif()
