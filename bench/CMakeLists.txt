add_executable(fleet_load EXCLUDE_FROM_ALL fleet_load.cpp)
target_link_libraries(fleet_load PRIVATE OpenSSL::SSL Threads::Threads)
ortvet_warnings(fleet_load)

add_executable(bare_server EXCLUDE_FROM_ALL bare_server.cpp)
target_compile_definitions(bare_server PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=1024)
target_link_libraries(bare_server PRIVATE httplib::httplib)
ortvet_warnings(bare_server)
