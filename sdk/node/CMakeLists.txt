# The Node-API addon. build.sh fetches its headers and then builds it.
file(GLOB sources CONFIGURE_DEPENDS addon/*.c)
add_library(ambit_node MODULE ${sources})
ambit_strict(ambit_node)
target_include_directories(ambit_node SYSTEM PRIVATE node_modules/node-api-headers/include)
target_compile_definitions(ambit_node PRIVATE NAPI_VERSION=8)
target_link_libraries(ambit_node PRIVATE ambit_bundled)
set_target_properties(ambit_node PROPERTIES PREFIX "" OUTPUT_NAME ambit SUFFIX .node)
