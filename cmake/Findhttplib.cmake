# Finds the header-only cpp-httplib and defines httplib::httplib.
#
# The package's own CMake files switch on whatever its packager chose (TLS, zstd) and then demand those
# libraries. Using the header alone keeps that choice ours.
find_path(httplib_INCLUDE_DIR httplib.h HINTS "${PROJECT_SOURCE_DIR}/build/deps/include" NO_CACHE)
if(httplib_INCLUDE_DIR)
  file(STRINGS "${httplib_INCLUDE_DIR}/httplib.h" line REGEX "^#define CPPHTTPLIB_VERSION \"")
  string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" httplib_VERSION "${line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(httplib
  REQUIRED_VARS httplib_INCLUDE_DIR httplib_VERSION
  VERSION_VAR httplib_VERSION)

if(httplib_FOUND AND NOT TARGET httplib::httplib)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE "${httplib_INCLUDE_DIR}")
  target_link_libraries(httplib::httplib INTERFACE Threads::Threads)
endif()
