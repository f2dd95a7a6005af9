ambit_library(scripted scripted)
target_link_libraries(ambit_scripted PUBLIC ambit_client PkgConfig::CHECK m)

ambit_suites(ambit_scripted)
target_compile_definitions(client_golden_test PRIVATE GOLDEN_FOLDER="${PROJECT_SOURCE_DIR}/tests/golden")
