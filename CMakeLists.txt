cmake_minimum_required(VERSION 3.21)
project(ortvet VERSION 0.1.0 DESCRIPTION "Diagnostics for ONNX Runtime" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

option(ORTVET_TESTS "Build the unit tests" ON)
option(ORTVET_JEMALLOC "Use jemalloc if it is there; sanitizers need this off" ON)
option(ORTVET_WERROR "Treat compiler warnings as errors" OFF)

include(Dependencies)
include(Layers)
include(Embed)

foreach(folder src/core src/platform src/formats src/knowledge probes src/diagnose src/render src/store
               src/app src/daemon src/hub src/http src/cli bench)
  add_subdirectory(${folder})
endforeach()

if(ORTVET_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
