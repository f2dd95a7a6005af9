# Each NAME_fuzz.c is a CTest test that replays its seeds and corpus/NAME. With AMBIT_FUZZ, which run.sh
# sets, it is also a libFuzzer program.
function(ambit_fuzzer name)
    add_library(fuzz_${name}_target OBJECT ${name}_fuzz.c)
    ambit_strict(fuzz_${name}_target)
    target_link_libraries(fuzz_${name}_target PUBLIC ${ARGN})
    target_compile_definitions(fuzz_${name}_target PRIVATE GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/golden")

    ambit_program(fuzz_${name}_replay support/replay.c support/records.c)
    target_link_libraries(fuzz_${name}_replay PRIVATE fuzz_${name}_target)
    set_target_properties(fuzz_${name}_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name}_replay ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})

    if(AMBIT_FUZZ)
        ambit_program(fuzz_${name} support/records.c)
        target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    endif()
endfunction()

add_library(fuzz_bystanders STATIC support/bystanders.c support/message_mutator.c)
ambit_strict(fuzz_bystanders)
target_link_libraries(fuzz_bystanders PUBLIC ambit_fleet)
target_link_options(fuzz_bystanders INTERFACE LINKER:--wrap=_ck_assert_failed LINKER:--wrap=_mark_point)

ambit_fuzzer(packets ambit_proto)
ambit_fuzzer(tokens ambit_proto)
ambit_fuzzer(snapshots ambit_client)
ambit_fuzzer(client_payloads fuzz_bystanders)
ambit_fuzzer(frames_at_gateway fuzz_bystanders)
ambit_fuzzer(frames_at_worker fuzz_bystanders)
ambit_fuzzer(tables ambit_tools)
ambit_fuzzer(settings ambit_gateway_settings)
target_link_options(fuzz_settings_target PUBLIC LINKER:--wrap=fopen)
