ortvet_layer(daemon
  SOURCES agent.cpp courier.cpp hub_client.cpp monitor.cpp pace.cpp state_folder.cpp
  USES app store
  LIBRARIES spdlog::spdlog)
target_include_directories(ortvet_daemon SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
