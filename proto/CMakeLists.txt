pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)

ambit_library(proto . netcode)
target_link_libraries(ambit_proto PUBLIC ambit_grid PkgConfig::SODIUM)
