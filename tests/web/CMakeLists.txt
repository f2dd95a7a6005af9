# One CTest test for each *.test.mjs. They share the TypeScript package's dependencies and its build, so they
# run one after another. Their COST has CTest start that chain first, beside the other tests.
set(run ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)
add_test(NAME web_build COMMAND ${run})
set_tests_properties(web_build PROPERTIES FIXTURES_SETUP web LABELS web SKIP_RETURN_CODE 77 COST 100
                     RESOURCE_LOCK node_modules)

file(GLOB scripts CONFIGURE_DEPENDS *.test.mjs)
foreach(script ${scripts})
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME web_${name} COMMAND ${run} ${script})
    set_tests_properties(web_${name} PROPERTIES FIXTURES_REQUIRED web LABELS web SKIP_RETURN_CODE 77 COST 100
                         RESOURCE_LOCK node_modules ENVIRONMENT AMBIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

if(AMBIT_PROGRAMS)
    foreach(game delivery rules)
        ambit_program(web-${game}-worker ${game}_worker.c)
        target_link_libraries(web-${game}-worker PRIVATE ambit_worker m)
        set_target_properties(web-${game}-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    endforeach()
endif()
