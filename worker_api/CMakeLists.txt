ambit_library(worker . calls entities handover link players)
target_link_libraries(ambit_worker PUBLIC ambit_proto pthread)

if(AMBIT_EXAMPLES)
    ambit_subdirectories(examples)
endif()
