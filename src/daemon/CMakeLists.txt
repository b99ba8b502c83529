# Keeps a machine's snapshot current, stores its history, and raises its events.
ortvet_layer(daemon USES events LIBRARIES spdlog::spdlog)
