# Takes a snapshot of a machine: facts, and no verdicts. Foreign code runs only in the programs under children/.
ortvet_layer(probes
  USES platform formats archives knowledge)
# Probes read files through Host::files. With this, including platform/files.h fails to compile.
target_compile_definitions(ortvet_probes PRIVATE ORTVET_FILES_THROUGH_INTERFACE)
set_source_files_properties(runtime/child.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CPUINFO_FOUND)
  target_link_libraries(ortvet_probes PRIVATE PkgConfig::CPUINFO)
  target_compile_definitions(ortvet_probes PRIVATE ORTVET_HAVE_CPUINFO)
endif()

file(GLOB scripts CONFIGURE_DEPENDS children/python/*.py)
ortvet_embed(ortvet_probes embedded_python ${scripts})
ortvet_embed(ortvet_probes embedded_node "${CMAKE_CURRENT_SOURCE_DIR}/children/node/child.cjs")

add_executable(ortvet-helper children/native/main.c children/native/nvidia.c children/native/runtime.c
                             children/native/trial.c)
set_target_properties(ortvet-helper PROPERTIES C_STANDARD 11 UNITY_BUILD OFF)
if(WIN32)
  target_sources(ortvet-helper PRIVATE children/native/adapters_windows.c children/native/system_windows.c)
  target_link_libraries(ortvet-helper PRIVATE setupapi)
else()
  target_sources(ortvet-helper PRIVATE children/native/system_posix.c)
  target_compile_definitions(ortvet-helper PRIVATE _GNU_SOURCE)
  # Before glibc 2.34, a library that starts threads crashes in a program that was linked without pthreads.
  target_link_libraries(ortvet-helper PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Linux>:-Wl,--no-as-needed> Threads::Threads)
endif()
# For musl, ortvet itself is static, so it could not load a runtime. zig's stub libc.so has all its variables
# at one address, so a dynamic program must access them as position-independent code does.
if(ORTVET_TARGET MATCHES "musl")
  target_compile_options(ortvet-helper PRIVATE -fPIC)
  target_link_options(ortvet-helper PRIVATE -dynamic)
endif()
ortvet_warnings(ortvet-helper)
ortvet_embed(ortvet_probes embedded_helper $<TARGET_FILE:ortvet-helper>)
