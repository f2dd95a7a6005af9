pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

ambit_library(grid . base)
target_link_libraries(ambit_grid PUBLIC PkgConfig::XXHASH m)

# GCC 12 can vectorise two roundings to float and back into nothing at all.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(ambit_grid PRIVATE -fno-tree-slp-vectorize)
endif()
