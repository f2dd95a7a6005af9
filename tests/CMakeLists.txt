pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

set(AMBIT_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Outside test data; its tests skip without it")

# Check's macros expand to much code, which -O2 compiles slowly. The libraries under test keep their level.
add_compile_options(-O1 -g1)

add_library(ambit_test_main STATIC support/main.c)
target_include_directories(ambit_test_main PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
string(REPLACE "," "_" sanitizers "${AMBIT_SANITIZE}") # a comma would end the argument of $<BOOL>
target_compile_definitions(ambit_test_main PRIVATE AMBIT_SHARED="${AMBIT_SHARED}" AMBIT_IS_SANITIZED=$<BOOL:${sanitizers}>)
target_link_libraries(ambit_test_main PUBLIC PkgConfig::CHECK)

# ambit_suites(LIBRARY...): one program and one CTest test for each *_test.c of the current folder.
function(ambit_suites)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${folder}_${name} ${source})
        set_target_properties(${folder}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
        target_link_libraries(${folder}_${name} PRIVATE ambit_test_main ${ARGN})
        add_test(NAME ${folder}_${name} COMMAND ${folder}_${name})
    endforeach()
endfunction()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# ambit_python_test(NAME LABEL SCRIPT [CHANGE_OF_ENVIRONMENT...])
function(ambit_python_test name label script)
    set(environment AMBIT_BIN=set:${CMAKE_RUNTIME_OUTPUT_DIRECTORY} AMBIT_SHARED=set:${AMBIT_SHARED}
        PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/e2e
        PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/sdk/bindings ${ARGN})
    cmake_path(GET script STEM module)
    cmake_path(GET script PARENT_PATH folder)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module} WORKING_DIRECTORY ${folder})
    set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT_MODIFICATION "${environment}")
endfunction()

# ambit_python_tests(LABEL): the CTest test LABEL_NAME for each test_NAME.py of the current folder.
function(ambit_python_tests label)
    file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
    foreach(script ${scripts})
        cmake_path(GET script STEM module)
        string(REGEX REPLACE "^test" ${label} name ${module})
        ambit_python_test(${name} ${label} ${script})
    endforeach()
endfunction()

if(WIN32) # only the libraries are built
    foreach(folder base grid proto netcode client worker)
        add_subdirectory(${folder})
    endforeach()
else()
    ambit_subdirectories(.)
endif()
