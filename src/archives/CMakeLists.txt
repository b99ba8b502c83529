# Reads the archives that hold a runtime or an input: zip files, jars, PyInstaller's bundles and container images.
ortvet_layer(archives USES platform formats LIBRARIES ortvet::archive ZLIB::ZLIB)
# On Windows, libarchive's headers define macros such as `near`.
set_source_files_properties(image/tar.cpp libarchive.cpp zip.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
