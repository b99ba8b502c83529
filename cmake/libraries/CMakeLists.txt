# The static libraries of a self-contained build, apart from OpenSSL. scripts/lib/cross.sh unpacks their sources.
cmake_minimum_required(VERSION 3.21)
project(ortvet_libraries LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${ORTVET_PREFIX}/lib")
set(sources "${ORTVET_CROSS}/sources")
add_compile_options(-w)

add_library(fmt STATIC "${sources}/fmtlib/src/format.cc")
target_include_directories(fmt PUBLIC "${sources}/fmtlib/include")

add_library(spdlog STATIC "${sources}/spdlog/src/spdlog.cpp" "${sources}/spdlog/src/color_sinks.cpp"
                          "${sources}/spdlog/src/stdout_sinks.cpp" "${sources}/spdlog/src/async.cpp")
target_include_directories(spdlog PRIVATE "${sources}/spdlog/include")
target_compile_definitions(spdlog PRIVATE SPDLOG_COMPILED_LIB $<$<PLATFORM_ID:Linux>:_LARGEFILE64_SOURCE>)
target_link_libraries(spdlog PRIVATE fmt)
set_target_properties(spdlog PROPERTIES UNITY_BUILD ON)

file(GLOB re2_sources "${sources}/re2/re2/*.cc")
add_library(re2 STATIC ${re2_sources} "${sources}/re2/util/rune.cc" "${sources}/re2/util/strutil.cc")
target_include_directories(re2 PRIVATE "${sources}/re2")
target_compile_definitions(re2 PRIVATE NOMINMAX)

add_library(sqlite3 STATIC "${sources}/sqlite3/sqlite3.c")
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION SQLITE_DEFAULT_MEMSTATUS=0 HAVE_USLEEP)

# The parser only. ortvet never asks for libyaml's version, which its own build would put in a header.
add_library(yaml STATIC "${sources}/libyaml/src/api.c" "${sources}/libyaml/src/parser.c"
                        "${sources}/libyaml/src/reader.c" "${sources}/libyaml/src/scanner.c")
target_include_directories(yaml PRIVATE "${sources}/libyaml/include")
target_compile_definitions(yaml PRIVATE YAML_DECLARE_STATIC YAML_VERSION_STRING="" YAML_VERSION_MAJOR=0
                                        YAML_VERSION_MINOR=0 YAML_VERSION_PATCH=0)

set(googletest "${sources}/googletest/googletest")
set(googlemock "${sources}/googletest/googlemock")
add_library(gmock STATIC "${googletest}/src/gtest-all.cc" "${googletest}/src/gtest_main.cc"
                         "${googlemock}/src/gmock-all.cc")
target_include_directories(gmock PRIVATE "${googletest}" "${googletest}/include" "${googlemock}"
                                         "${googlemock}/include")
target_compile_options(gmock PRIVATE -O0)

# Without zlib's functions for .gz files, which need a configured header.
file(GLOB zlib_sources "${sources}/zlib/*.c")
list(FILTER zlib_sources EXCLUDE REGEX "/gz[a-z]*[.]c$")
add_library(z STATIC ${zlib_sources})
# Otherwise zlib takes macOS for the classic Mac OS, and defines fdopen as NULL.
target_compile_definitions(z PRIVATE $<$<PLATFORM_ID:Darwin>:fdopen=fdopen>)

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
foreach(option BUILD_DOCS BUILD_EXAMPLES BUILD_PKGCONFIG BUILD_TESTS BUILD_TOOLS DTD ENABLE_INSTALL SHARED_LIBS)
  set(EXPAT_${option} OFF CACHE BOOL "")
endforeach()
add_subdirectory("${sources}/expat/expat" expat)
# Debian's patches need this macro to have a value, and Expat's own option gives it none.
target_compile_definitions(expat PRIVATE XML_DTD=1)
set_target_properties(expat PROPERTIES OUTPUT_NAME expat)

# macOS has its own libarchive and libcurl. A build of curl would need Apple's frameworks, which zig lacks.
if(APPLE)
  return()
endif()

# ortvet only decompresses.
file(GLOB zstd_sources "${sources}/libzstd/lib/common/*.c" "${sources}/libzstd/lib/decompress/*.c")
add_library(zstd STATIC ${zstd_sources})
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)

# With zlib and zstd's decoder. Its own search for zstd is off, because that links a test program.
foreach(option ACL BZip2 CAT CNG CPIO EXPAT ICONV INSTALL LIBB2 LIBXML2 LZ4 LZMA OPENSSL TAR TEST WERROR
               XATTR ZSTD)
  set(ENABLE_${option} OFF CACHE BOOL "")
endforeach()
set(POSIX_REGEX_LIB NONE CACHE STRING "")
set(ZLIB_INCLUDE_DIR "${sources}/zlib" CACHE PATH "")
set(ZLIB_LIBRARY z CACHE STRING "")
add_subdirectory("${sources}/libarchive" libarchive EXCLUDE_FROM_ALL)
target_compile_definitions(archive_static PRIVATE HAVE_ZSTD_H=1 HAVE_LIBZSTD=1)
target_include_directories(archive_static PRIVATE "${sources}/libzstd/lib")
set_target_properties(archive_static PROPERTIES EXCLUDE_FROM_ALL OFF OUTPUT_NAME archive)

# HTTP and HTTPS, through proxies too. ortvet finds the machine's CA certificates itself.
foreach(option BUILD_CURL_EXE BUILD_SHARED_LIBS BUILD_TESTING CURL_ENABLE_EXPORT_TARGET CURL_USE_LIBPSL
               CURL_USE_LIBSSH2 ENABLE_MANUAL ENABLE_UNIX_SOCKETS PICKY_COMPILER USE_LIBIDN2)
  set(${option} OFF CACHE BOOL "")
endforeach()
foreach(option HTTP_ONLY CURL_USE_OPENSSL CURL_DISABLE_ALTSVC CURL_DISABLE_COOKIES CURL_DISABLE_DOH
               CURL_DISABLE_HSTS CURL_DISABLE_NETRC CURL_DISABLE_NTLM ENABLE_UNICODE)
  set(${option} ON CACHE BOOL "")
endforeach()
set(CURL_ZLIB OFF CACHE STRING "")
set(CURL_CA_BUNDLE none CACHE STRING "")
set(CURL_CA_PATH none CACHE STRING "")
set(OPENSSL_ROOT_DIR "${ORTVET_PREFIX}")
add_subdirectory("${sources}/curl" curl)
