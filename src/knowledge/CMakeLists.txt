ortvet_layer(knowledge SOURCES accelerators.cpp knowledge.cpp load.cpp operators.cpp wheels.cpp USES formats)
file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/config/knowledge/*.toml")
ortvet_embed(ortvet_knowledge embedded_knowledge ${tables})
