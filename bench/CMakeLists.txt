add_executable(fleet_load EXCLUDE_FROM_ALL fleet_load.cpp)
target_link_libraries(fleet_load PRIVATE OpenSSL::SSL Threads::Threads)
ortvet_warnings(fleet_load)
