# ambit_generate(TARGET SCHEMA [NAME NAME])
#
# Runs `ambit generate` whenever SCHEMA changes, and lets TARGET include NAME_schema.h, NAME_worker.h and
# NAME_client.h. NAME is the schema's file name unless given. Call it in the folder that defines TARGET.
# It runs AMBIT_COMMAND if you set that, as for a cross build, or else the generator that is being built, or
# the `ambit` that is installed.

function(ambit_generate target schema)
    cmake_parse_arguments(PARSE_ARGV 2 ARG "" NAME "")
    get_filename_component(schema ${schema} ABSOLUTE)
    if(NOT ARG_NAME)
        get_filename_component(ARG_NAME ${schema} NAME_WE)
    endif()
    set(subcommand "")
    if(NOT AMBIT_COMMAND AND TARGET ambit-generator)
        set(program ambit-generator)
    else()
        find_program(AMBIT_COMMAND ambit REQUIRED
                     HINTS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../../bin)
        set(program ${AMBIT_COMMAND})
        set(subcommand generate)
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_generated)
    set(headers ${folder}/${ARG_NAME}_schema.h ${folder}/${ARG_NAME}_worker.h ${folder}/${ARG_NAME}_client.h)
    add_custom_command(OUTPUT ${headers} DEPENDS ${schema} ${program} VERBATIM
                       COMMAND ${program} ${subcommand} ${schema} --language c --name ${ARG_NAME} --out ${folder})
    target_sources(${target} PRIVATE ${headers})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
endfunction()
