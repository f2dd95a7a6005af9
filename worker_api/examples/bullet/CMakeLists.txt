include(CheckLanguage)
check_language(CXX)
pkg_check_modules(BULLET QUIET IMPORTED_TARGET bullet)
if(NOT CMAKE_CXX_COMPILER OR NOT BULLET_FOUND)
    message(STATUS "Leaving out the Bullet example: it needs a C++ compiler and libbullet-dev")
    if(NOT CMAKE_CXX_COMPILER)
        unset(CMAKE_CXX_COMPILER CACHE) # or one that is installed later would never be looked for
    endif()
    return()
endif()
enable_language(CXX)

ambit_program(ambit-bullet main.cpp measure.cpp physics.cpp publish.cpp world.cpp)
set_target_properties(ambit-bullet PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(ambit-bullet PRIVATE ambit_worker ambit_grid PkgConfig::BULLET)
# In C++, -Wshadow objects to a C function that is named like a struct.
target_compile_options(ambit-bullet PRIVATE -Wno-shadow)
