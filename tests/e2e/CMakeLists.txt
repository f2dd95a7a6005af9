if(NOT AMBIT_PROGRAMS)
    return()
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
    get_filename_component(module ${script} NAME_WE)
    string(REGEX REPLACE "^test_" "e2e_" name ${module})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS e2e TIMEOUT 600
                         ENVIRONMENT "AMBIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};AMBIT_SHARED=${AMBIT_SHARED}")
endforeach()
set_tests_properties(e2e_gateway_threads e2e_load PROPERTIES LABELS "e2e;threads")
