# The UDP edge without the core: edge_test.c stands in for that.
pkg_check_modules(UDP_TEST_UV REQUIRED IMPORTED_TARGET libuv)
file(GLOB sources ${PROJECT_SOURCE_DIR}/gateway/edge/udp*.c ${PROJECT_SOURCE_DIR}/gateway/edge/cipher.c
     ${PROJECT_SOURCE_DIR}/gateway/edge/seal_queue.c)
add_library(ambit_test_udp STATIC ${sources} ${PROJECT_SOURCE_DIR}/gateway/netcode_service.c)
ambit_strict(ambit_test_udp)
target_link_libraries(ambit_test_udp PUBLIC ambit_proto ambit_ipsec_mb PkgConfig::UDP_TEST_UV)

ambit_suites(ambit_test_udp)
