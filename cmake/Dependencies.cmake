# scripts/setup puts the libraries that the system lacks under build/deps.
list(APPEND CMAKE_PREFIX_PATH "${PROJECT_SOURCE_DIR}/build/deps")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# Older releases ignore the payload cap for chunked bodies and accept unlimited headers.
find_package(httplib 0.43 MODULE REQUIRED)

# Optional: CPUID and HWCAP stand alone where cpuinfo is absent.
pkg_check_modules(CPUINFO IMPORTED_TARGET libcpuinfo)

# Only their headers are used here. The libraries are loaded by the commands that need them.
find_package(CURL 7.68 REQUIRED)
# Optional: without it, a hub has SQLite alone.
pkg_check_modules(LIBPQ libpq)

# Optional: a hub does about a fifth more with it than with glibc's allocator.
if(ORTVET_JEMALLOC)
  pkg_check_modules(JEMALLOC IMPORTED_TARGET jemalloc)
endif()
