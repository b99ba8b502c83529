# The system's libraries. SelfContained.cmake gives the same targets for a release.

# scripts/setup puts the libraries that the system lacks under build/deps.
list(APPEND CMAKE_PREFIX_PATH "${PROJECT_SOURCE_DIR}/build/deps")

# One message lists everything that is missing, by Debian package name.
set(missing "")
macro(ortvet_expect found package)
  if(NOT ${found})
    list(APPEND missing ${package})
  endif()
endmacro()
macro(ortvet_find package name)
  find_package(${name} ${ARGN} QUIET)
  ortvet_expect(${name}_FOUND ${package})
endmacro()

ortvet_find(pkg-config PkgConfig)
ortvet_find(libcli11-dev CLI11)
ortvet_find(libexpat1-dev EXPAT)
ortvet_find(libfmt-dev fmt)
ortvet_find(nlohmann-json3-dev nlohmann_json 3.10)
ortvet_find(libssl-dev OpenSSL COMPONENTS Crypto SSL)
ortvet_find(libspdlog-dev spdlog)
ortvet_find(libsqlite3-dev SQLite3)
ortvet_find(libtomlplusplus-dev tomlplusplus)
ortvet_find(zlib1g-dev ZLIB)
ortvet_find(libcurl4-openssl-dev CURL 7.71)
find_path(ARCHIVE_INCLUDE_DIR archive_entry.h)
ortvet_expect(ARCHIVE_INCLUDE_DIR libarchive-dev)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
ortvet_expect(PROTOZERO_INCLUDE_DIR libprotozero-dev)
find_path(UTFCPP_INCLUDE_DIR utf8cpp/utf8.h)
ortvet_expect(UTFCPP_INCLUDE_DIR libutfcpp-dev)
if(PkgConfig_FOUND)
  pkg_check_modules(RE2 IMPORTED_TARGET re2)
  pkg_check_modules(YAML IMPORTED_TARGET yaml-0.1)
  # Optional: without cpuinfo, only CPUID and HWCAP are used.
  pkg_check_modules(CPUINFO IMPORTED_TARGET libcpuinfo)
  # Optional: without libpq, a hub supports only SQLite.
  pkg_check_modules(LIBPQ libpq)
  # Optional: a hub's throughput is about a fifth higher with jemalloc than with glibc's allocator.
  if(ORTVET_JEMALLOC)
    pkg_check_modules(JEMALLOC IMPORTED_TARGET jemalloc)
  endif()
endif()
ortvet_expect(RE2_FOUND libre2-dev)
ortvet_expect(YAML_FOUND libyaml-dev)
if(ORTVET_TESTS)
  ortvet_find(libgmock-dev GTest)
endif()
if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "ortvet cannot be built without these:\n  On Debian or Ubuntu: apt-get install ${missing}\n"
                      "A release's wheel needs no building.")
endif()

# This comes last, so that a build that cannot work downloads nothing.
include(Httplib)
add_library(httplib::httplib INTERFACE IMPORTED)
target_include_directories(httplib::httplib INTERFACE "${HTTPLIB_INCLUDE_DIR}")
target_link_libraries(httplib::httplib INTERFACE Threads::Threads)

add_library(ortvet::expat ALIAS EXPAT::EXPAT)
add_library(ortvet::re2 ALIAS PkgConfig::RE2)
add_library(ortvet::yaml ALIAS PkgConfig::YAML)
add_library(ortvet::utfcpp INTERFACE IMPORTED)
target_include_directories(ortvet::utfcpp INTERFACE "${UTFCPP_INCLUDE_DIR}")
# Only the headers of libarchive and libcurl are used, as with libpq. The commands that need a library load it.
add_library(ortvet::archive INTERFACE IMPORTED)
target_include_directories(ortvet::archive INTERFACE "${ARCHIVE_INCLUDE_DIR}")
add_library(ortvet::curl INTERFACE IMPORTED)
target_include_directories(ortvet::curl INTERFACE ${CURL_INCLUDE_DIRS})
