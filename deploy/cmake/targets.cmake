# How every target is compiled, so that each folder only lists its sources and dependencies.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Assertions guard our own invariants and stay on in every build type.
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL)
    string(REGEX REPLACE "[-/]DNDEBUG" "" CMAKE_C_FLAGS_${type} "${CMAKE_C_FLAGS_${type}}")
endforeach()

# Region keys must be the same on every machine, and a fused multiply-add rounds differently.
if(MSVC)
    add_compile_options(/fp:strict /utf-8)
    add_compile_definitions(_USE_MATH_DEFINES _CRT_SECURE_NO_WARNINGS)
else()
    add_compile_options(-ffp-contract=off -fno-math-errno)
    add_compile_definitions(_GNU_SOURCE)
    set(AMBIT_WARNINGS -Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${AMBIT_WERROR}>:-Werror>)
endif()

if(WIN32)
    add_compile_definitions(_WIN32_WINNT=0x0A00)
    set(AMBIT_SYSTEM_LIBRARIES ws2_32)
else()
    set(AMBIT_SYSTEM_LIBRARIES m)
endif()

# The Windows build stands in for MSVC, so it refuses what ISO C lacks or MSVC leaves out. MinGW's isfinite
# and isnan narrow a double in a branch that is never taken.
if(MINGW)
    list(APPEND AMBIT_WARNINGS -Wpedantic -Wvla -Wno-float-conversion)
endif()

# GCC 12's vectoriser drops a pair of roundings from double to float and back.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-fno-tree-slp-vectorize)
endif()

if(AMBIT_SANITIZE)
    add_compile_options(-fsanitize=${AMBIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${AMBIT_SANITIZE})
    add_compile_definitions(AMBIT_VALIDATE) # every module checks its invariants after each tick, commit or poll
endif()

# Private headers are included by their path from the top: "proto/stream.h".
function(ambit_strict target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    target_compile_options(${target} PRIVATE ${AMBIT_WARNINGS})
endfunction()

# ambit_library(NAME FOLDER...): the static library ambit_NAME, from every .c file in those folders.
function(ambit_library name)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS ${patterns})
    add_library(ambit_${name} STATIC ${sources})
    ambit_strict(ambit_${name})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
        target_include_directories(ambit_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    endif()
endfunction()

# ambit_subdirectories(FOLDER): adds each folder within it that has a CMakeLists.txt.
function(ambit_subdirectories parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list ${lists})
        get_filename_component(folder ${list} DIRECTORY)
        add_subdirectory(${folder})
    endforeach()
endfunction()

add_custom_target(ambit_programs)

# ambit_program(NAME SOURCE...)
function(ambit_program name)
    add_executable(${name} ${ARGN})
    add_dependencies(ambit_programs ${name})
    ambit_strict(${name})
endfunction()
