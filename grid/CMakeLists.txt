pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

ambit_library(grid . base)
target_link_libraries(ambit_grid PUBLIC PkgConfig::XXHASH m)
