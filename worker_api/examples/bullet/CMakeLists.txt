include(CheckLanguage)
check_language(CXX)
pkg_check_modules(BULLET QUIET IMPORTED_TARGET bullet)
if(NOT CMAKE_CXX_COMPILER OR NOT BULLET_FOUND)
    message(STATUS "Leaving out the Bullet example: it needs a C++ compiler and libbullet-dev")
    return()
endif()
enable_language(CXX)

ambit_program(ambit-bullet main.cpp measure.cpp physics.cpp publish.cpp world.cpp)
target_compile_features(ambit-bullet PRIVATE cxx_std_17)
target_link_libraries(ambit-bullet PRIVATE ambit_worker ambit_grid PkgConfig::BULLET)
# In C++, -Wshadow objects to a C function that is named like a struct.
target_compile_options(ambit-bullet PRIVATE -Wno-shadow)
