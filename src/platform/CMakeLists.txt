ortvet_layer(platform
  SOURCES clock.cpp files_posix.cpp machine_linux.cpp process_posix.cpp scratch_posix.cpp shared_library_posix.cpp signals_posix.cpp
          supervisor_posix.cpp terminal_posix.cpp trust_posix.cpp users_posix.cpp variables_posix.cpp
  LIBRARIES ${CMAKE_DL_LIBS})
