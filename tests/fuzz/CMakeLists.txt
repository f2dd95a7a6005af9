# Each NAME_fuzz.c is a CTest test that replays its seeds, its corpus and its findings. With AMBIT_FUZZ, which
# run.sh sets, it is also a libFuzzer program.
function(ambit_fuzzer name)
    add_library(fuzz_${name}_target OBJECT ${name}_fuzz.c)
    ambit_strict(fuzz_${name}_target)
    target_link_libraries(fuzz_${name}_target PUBLIC ${ARGN})
    target_compile_definitions(fuzz_${name}_target PRIVATE GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/golden")

    ambit_program(fuzz_${name}_replay support/replay.c support/input.c)
    target_link_libraries(fuzz_${name}_replay PRIVATE fuzz_${name}_target)
    set_target_properties(fuzz_${name}_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}.base64 findings/${name}-*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name}_replay ${inputs})

    if(AMBIT_FUZZ)
        ambit_program(fuzz_${name} support/input.c)
        target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    endif()
endfunction()

add_library(fuzz_bystanders STATIC support/arena_guard.c support/bystanders.c support/company.c support/frame_feeder.c
            support/frame_seeds.c support/message_mutator.c)
ambit_strict(fuzz_bystanders)
target_link_libraries(fuzz_bystanders PUBLIC ambit_fleet ambit_gateway_http)
target_link_options(fuzz_bystanders INTERFACE LINKER:--wrap=_ck_assert_failed LINKER:--wrap=_mark_point
                    LINKER:--wrap=protobuf_c_message_unpack LINKER:--undefined=__wrap_protobuf_c_message_unpack)

add_library(fuzz_websocket STATIC support/websocket_pieces.c)
ambit_strict(fuzz_websocket)
target_link_libraries(fuzz_websocket PUBLIC ambit_gateway_transport)
foreach(symbol connection_close_with gateway_client_receive)
    target_link_options(fuzz_websocket INTERFACE LINKER:--wrap=${symbol})
endforeach()

ambit_fuzzer(packets fuzz_websocket)
ambit_fuzzer(tokens ambit_gateway_http)
ambit_fuzzer(web ambit_gateway_http)
ambit_fuzzer(snapshots ambit_client)
ambit_fuzzer(client_payloads fuzz_bystanders)
ambit_fuzzer(frames_at_gateway fuzz_bystanders)
ambit_fuzzer(frames_at_worker fuzz_bystanders)
ambit_fuzzer(placement ambit_gateway_core)
ambit_fuzzer(rewinds ambit_worker)
ambit_fuzzer(tables ambit_tools)
ambit_fuzzer(schema_files ambit_generator)
ambit_fuzzer(schema_values ambit_proto PkgConfig::JANSSON)
ambit_generate(fuzz_schema_values_target ../schema/sample.yaml)
ambit_fuzzer(settings ambit_gateway_settings)
target_link_options(fuzz_settings_target PUBLIC LINKER:--wrap=fopen LINKER:--wrap=malloc)

# Tracing comparisons helps libFuzzer to guess what a parser wants. Elsewhere it only costs time.
if(AMBIT_FUZZ)
    target_compile_options(fuzz_bystanders PRIVATE -fno-sanitize=fuzzer-no-link)
    cmake_language(DEFER DIRECTORY .. CALL target_compile_options ambit_fleet PRIVATE -fno-sanitize=fuzzer-no-link)
    foreach(target ambit_grid ambit_gateway_core ambit_worker)
        target_compile_options(${target} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endforeach()
    set_source_files_properties(${PROJECT_SOURCE_DIR}/gateway/settings/lookup.c TARGET_DIRECTORY ambit_gateway_settings
                                PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
