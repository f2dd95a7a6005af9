cmake_minimum_required(VERSION 3.22)
project(ambit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Interest-management gateway for multiplayer games and large simulations")

option(AMBIT_PROGRAMS "Build ambit-gateway and the ambit command" ${PROJECT_IS_TOP_LEVEL})
option(AMBIT_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(AMBIT_TESTS "Build the tests" OFF)
option(AMBIT_WERROR "Treat warnings as errors" OFF)
set(AMBIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

find_package(PkgConfig REQUIRED)
include(deploy/cmake/targets.cmake)

add_subdirectory(grid)
add_subdirectory(proto)
add_subdirectory(worker_api)
add_subdirectory(client_api)
if(AMBIT_PROGRAMS)
    add_subdirectory(gateway)
    add_subdirectory(tools)
endif()
if(AMBIT_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
