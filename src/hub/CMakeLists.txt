# Enrols devices, takes their snapshots, and answers questions about the fleet.
ortvet_layer(hub
  USES events
  LIBRARIES spdlog::spdlog)
