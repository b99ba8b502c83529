# The tables in config/knowledge, which say what is known about things that are not installed, and the matcher
# for their error signatures.
ortvet_layer(knowledge USES formats)
file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/config/knowledge/*.toml")
ortvet_embed(ortvet_knowledge embedded_knowledge ${tables})

# write_list(TABLE REGEX OUTPUT): the first group of each matching line of a table, as C++ string literals.
function(write_list table regex output)
  set(path "${PROJECT_SOURCE_DIR}/config/knowledge/${table}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(READ "${path}" text)
  # CMake does not split a list inside square brackets.
  string(REGEX REPLACE "[][]" "|" text "${text}")
  string(REGEX MATCHALL "\n${regex}" items "${text}")
  list(TRANSFORM items REPLACE "\n${regex}" "\"\\1\",\n")
  list(JOIN items "" items)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/layers/knowledge/${output}" CONTENT "${items}")
endfunction()

write_list(findings.toml "id = \"([^\"]+)\"" finding_ids.inc)
write_list(wheels.toml "([a-z0-9-]+) = \\|" wheel_packages.inc)
write_list(apps.toml "\\|packages\\.([a-z0-9-]+)\\|" app_packages.inc)
