pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

# base/ has no library of its own: it ships in this one, which every other uses.
ambit_library(grid . ../base)
target_include_directories(ambit_grid PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/base/include>)
target_link_libraries(ambit_grid PUBLIC PkgConfig::XXHASH ${AMBIT_SYSTEM_LIBRARIES})
