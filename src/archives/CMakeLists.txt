# Reads the archives that hold a runtime or an input: zip files, jars and PyInstaller's bundles.
ortvet_layer(archives USES platform formats LIBRARIES ortvet::archive ZLIB::ZLIB)
# On Windows, libarchive's headers define macros such as `near`.
set_source_files_properties(zip.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
