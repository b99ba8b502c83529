ortvet_layer(hub
  SOURCES cases.cpp configurations.cpp device_list.cpp fleet.cpp hub.cpp judge.cpp messages.cpp regressions.cpp
          stored_form.cpp tokens.cpp
  USES app store
  LIBRARIES spdlog::spdlog)
