# What the commands and the servers share: settings, goals, the user's files, anonymous output and running a fix.
ortvet_layer(app USES trials diagnose net LIBRARIES ortvet::archive)
set_source_files_properties(zip_archive.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
