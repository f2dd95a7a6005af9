# A game that uses Ambit from outside: installed, or with -DAMBIT_GIT=URL fetched and built along.
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES C)

if(AMBIT_GIT)
    include(FetchContent)
    FetchContent_Declare(ambit GIT_REPOSITORY ${AMBIT_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(ambit)
else()
    find_package(ambit 0.2 REQUIRED ${AMBIT_COMPONENTS})
endif()

add_executable(game game.c)
target_link_libraries(game PRIVATE ambit::worker ambit::client)

add_executable(typed typed.c)
target_link_libraries(typed PRIVATE ambit::client)
ambit_generate(typed chat.yaml)

if(TARGET ambit::worker_static)
    add_executable(game_static game.c)
    target_link_libraries(game_static PRIVATE ambit::worker_static ambit::client_static)
endif()
