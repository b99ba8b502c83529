# Addresses, tokens, and the HTTP client with its backoff.
ortvet_layer(net USES platform formats LIBRARIES ortvet::curl)
if(WIN32)
  set_source_files_properties(http_client.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
