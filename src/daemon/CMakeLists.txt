ortvet_layer(daemon
  SOURCES agent.cpp courier.cpp hub_client.cpp monitor.cpp pace.cpp state_folder.cpp
  USES app store
  LIBRARIES ortvet::curl spdlog::spdlog)
if(WIN32)
  set_source_files_properties(hub_client.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
