# Turns changes of verdict into events, and delivers them to webhooks. A daemon and a hub both use it.
ortvet_layer(events USES app diff store LIBRARIES spdlog::spdlog)
