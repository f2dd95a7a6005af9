# From the bottom up. A folder includes only itself and those before it.
ambit_library(worker system report entities rewind links players worlds handover calls)
target_link_libraries(ambit_worker PUBLIC ambit_proto PkgConfig::PROTOBUF_C $<$<NOT:$<PLATFORM_ID:Windows>>:pthread>)

if(AMBIT_EXAMPLES)
    ambit_subdirectories(examples)
endif()
