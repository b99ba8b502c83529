# The targets of Dependencies.cmake for a build with Cross.cmake, from what scripts/lib/cross.sh has prepared.

# ortvet_prepared(TARGET [ARCHIVE name] [DEFINES ...] [USES ...])
function(ortvet_prepared target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ARCHIVE" "DEFINES;USES")
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${ORTVET_PREFIX}/include" "${ORTVET_CROSS}/include")
  target_compile_definitions(${target} INTERFACE ${arg_DEFINES})
  if(arg_ARCHIVE)
    target_link_libraries(${target} INTERFACE "${ORTVET_PREFIX}/lib/lib${arg_ARCHIVE}.a")
  endif()
  target_link_libraries(${target} INTERFACE ${arg_USES})
endfunction()

if(WIN32)
  set(sockets ws2_32 crypt32 bcrypt)
endif()

foreach(headers_only CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
  ortvet_prepared(${headers_only})
endforeach()
ortvet_prepared(httplib::httplib USES ${sockets})
ortvet_prepared(fmt::fmt ARCHIVE fmt)
ortvet_prepared(spdlog::spdlog ARCHIVE spdlog DEFINES SPDLOG_COMPILED_LIB USES fmt::fmt)
ortvet_prepared(SQLite::SQLite3 ARCHIVE sqlite3)
ortvet_prepared(OpenSSL::Crypto ARCHIVE crypto USES ${sockets})
ortvet_prepared(OpenSSL::SSL ARCHIVE ssl USES OpenSSL::Crypto)
ortvet_prepared(ortvet::re2 ARCHIVE re2)
ortvet_prepared(ortvet::curl ARCHIVE curl DEFINES CURL_STATICLIB USES OpenSSL::SSL)
ortvet_prepared(GTest::gtest_main ARCHIVE gmock)
ortvet_prepared(GTest::gmock)

set(PROTOZERO_INCLUDE_DIR "${ORTVET_CROSS}/include")
# A hub loads the machine's own libpq, if it is asked to use PostgreSQL.
set(LIBPQ_FOUND ON)
set(LIBPQ_INCLUDE_DIRS "${ORTVET_CROSS}/include")

# A static program could load no library, neither libpq nor ONNX Runtime.
if(ORTVET_TARGET MATCHES "musl")
  add_link_options(-dynamic)
endif()
