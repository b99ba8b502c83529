# Parsers of bytes and text that may come from anyone. They open no file, and know nothing about a machine.
ortvet_layer(formats
  LIBRARIES ortvet::expat ortvet::re2 ortvet::utfcpp ortvet::yaml tomlplusplus::tomlplusplus)
target_include_directories(ortvet_formats SYSTEM PRIVATE "${PROTOZERO_INCLUDE_DIR}")
set_source_files_properties(text/json_document.cpp text/toml.cpp text/toml_document.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Every byte of a log passes through these.
set_source_files_properties(text/log_text.cpp text/phrase_finder.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O2>)
