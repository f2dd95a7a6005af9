# This takes minutes, so CTest runs it only with `--build-config vm`.
if(AMBIT_PROGRAMS)
    add_test(NAME vm_deployments CONFIGURATIONS vm COMMAND Python3::Interpreter -B -m unittest -v test_deployments
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(vm_deployments PROPERTIES LABELS vm TIMEOUT 3600 ENVIRONMENT
        "AMBIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};AMBIT_PATIENCE_S=900;PYTHONPATH=../e2e:../deploy:../fleet")
endif()
