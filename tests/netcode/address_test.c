#include "base/address.h"
#include "tests/support/sockets.h"
#include "tests/support/suite.h"

static amb_address_t parsed(const char *text) {
    amb_address_t address;
    ck_assert_msg(amb_address_parse(text, 7400, &address) == 0, "%s", text);
    return address;
}

START_TEST(an_address_has_one_text_form) {
    static const char *const cases[][2] = {
        {"10.1.2.3:9", "10.1.2.3:9"},
        {"10.1.2.3", "10.1.2.3:7400"},
        {"[2001:DB8:0:0::1]:65535", "[2001:db8::1]:65535"},
        {"[::1]", "[::1]:7400"},
        {"[::ffff:10.1.2.3]:9", "10.1.2.3:9"},
        {"0.0.0.0:0", "0.0.0.0:0"},
    };
    char text[AMB_ADDRESS_TEXT_BYTES];
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        amb_address_t address = parsed(cases[at][0]);
        ck_assert_str_eq(amb_address_format(&address, text), cases[at][1]);
    }
}
END_TEST

START_TEST(text_that_is_no_numeric_address_is_refused) {
    static const char *const cases[] = {"",
                                        ":7400",
                                        "10.1.2.3:",
                                        "10.1.2.3:65536",
                                        "10.1.2.3:-1",
                                        "10.1.2.3:74x",
                                        "10.1.2:7400",
                                        "::1",
                                        "[::1",
                                        "[::1]7400",
                                        "[]:7400",
                                        "::1:7400",
                                        "localhost:7400",
                                        "10.1.2.3:7:8",
                                        "[",
                                        " 10.1.2.3:1",
                                        "10.1.2.3:4294974696",
                                        "udp://10.1.2.3:1"};
    amb_address_t address;
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++)
        ck_assert_msg(amb_address_parse(cases[at], 7400, &address) == AMBIT_EADDRESS, "%s", cases[at]);
    ck_assert_int_eq(amb_address_parse("10.1.2.3", 0, &address), AMBIT_EADDRESS);
}
END_TEST

START_TEST(a_name_splits_from_its_port) {
    char host[AMB_HOST_BYTES], too_long[AMB_HOST_BYTES];
    uint16_t port;
    ck_assert_int_eq(amb_split_host_port("gateways.internal:7401,more", 22, 0, host, &port), 0);
    ck_assert_str_eq(host, "gateways.internal");
    ck_assert_uint_eq(port, 7401);
    memset(too_long, 'a', sizeof too_long);
    ck_assert_int_eq(amb_split_host_port(too_long, sizeof too_long - 1, 1, host, &port), 0);
    ck_assert_int_eq(amb_split_host_port(too_long, sizeof too_long, 1, host, &port), AMBIT_EADDRESS);
}
END_TEST

START_TEST(a_number_that_a_resolver_would_take_for_an_address_is_no_host) {
    static const char *const cases[] = {"7401", "127.1", "0x7f000001", "010.0.0.1:7401", "21402:80"};
    char host[AMB_HOST_BYTES];
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++)
        ck_assert_msg(amb_split_host_port(cases[at], strlen(cases[at]), 7401, host, &(uint16_t){0}) ==
                          AMBIT_EADDRESS,
                      "%s", cases[at]);
}
END_TEST

START_TEST(a_list_names_the_item_that_is_wrong) {
    amb_address_list_t list;
    char reason[256];
    ck_assert_int_eq(amb_address_list_parse(" 10.0.0.1:1, [::1]:2,,\n", 0, &list, reason, sizeof reason), 0);
    ck_assert_uint_eq(list.count, 2);
    ck_assert_int_eq(amb_address_list_parse("10.0.0.1:1,gw:2", 0, &list, reason, sizeof reason),
                     AMBIT_EADDRESS);
    ck_assert_ptr_nonnull(strstr(reason, "\"gw:2\""));
    ck_assert_int_eq(amb_address_list_parse("0.0.0.0:1", 0, &list, NULL, 0), AMBIT_EADDRESS);
    ck_assert_int_eq(amb_address_list_parse("10.0.0.1:0", 0, &list, NULL, 0), AMBIT_EADDRESS);
    ck_assert_int_eq(amb_address_list_parse(NULL, 0, &list, NULL, 0), AMBIT_EADDRESS);
}
END_TEST

START_TEST(a_list_holds_32_addresses) {
    amb_address_list_t list;
    char text[33 * 16];
    size_t length = 0;
    for (int count = 1; count <= 33; count++) {
        length += (size_t)snprintf(text + length, sizeof text - length, "10.0.0.%d:1,", count);
        ck_assert_int_eq(amb_address_list_parse(text, 0, &list, NULL, 0), count <= 32 ? 0 : AMBIT_ELIMIT);
    }
}
END_TEST

START_TEST(only_127_and_colon_colon_1_are_loopback) {
    static const char *const cases[] = {"127.0.0.1", "127.9.9.9", "[::1]",    "[::ffff:127.0.0.1]",
                                        "0.0.0.0",   "[::]",      "10.0.0.1", "[7f00::1]"};
    for (size_t at = 0; at < 8; at++) {
        amb_address_t address = parsed(cases[at]);
        ck_assert_msg(amb_address_is_loopback(&address) == (at < 4), "%s", cases[at]);
    }
}
END_TEST

START_TEST(a_dual_stack_socket_gives_back_the_same_address) {
    amb_address_t addresses[] = {parsed("10.1.2.3:258"), parsed("[2001:db8::1]:258")}, back;
    for (int at = 0; at < 4; at++) {
        struct sockaddr_storage storage;
        amb_address_to_sockaddr(&addresses[at / 2], at % 2, &storage);
        ck_assert_int_eq(storage.ss_family, at ? AF_INET6 : AF_INET);
        ck_assert(amb_address_from_sockaddr((struct sockaddr *)&storage, &back));
        ck_assert(amb_address_equal(&back, &addresses[at / 2]));
    }
}
END_TEST

START_TEST(the_wire_form_swaps_each_ipv6_group) {
    amb_address_list_t list = {2, {parsed("10.1.2.3:258"), parsed("[2001:db8::a0b]:258")}};
    uint8_t expected[] = {2, 0, 0,    0,    1,    10,   1,           2,    3, 2,
                          1, 2, 0x01, 0x20, 0xb8, 0x0d, [26] = 0x0b, 0x0a, 2, 1};
    uint8_t bytes[64];
    amb_writer_t writer = amb_writer(bytes, sizeof bytes);
    amb_address_list_write(&writer, &list);
    ck_assert_uint_eq(amb_writer_size(&writer), sizeof expected);
    ck_assert_mem_eq(bytes, expected, sizeof expected);
    static const uint8_t faults[][2] = {{0, 0}, {0, 3}, {0, 33}, {4, 0}, {4, 3}}; // offset, value
    for (size_t at = 0; at < sizeof faults / sizeof *faults; at++) {
        memcpy(bytes, expected, sizeof expected);
        bytes[faults[at][0]] = faults[at][1];
        amb_reader_t reader = amb_reader(bytes, sizeof expected);
        amb_address_list_read(&reader, &list);
        ck_assert(reader.failed);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_address_has_one_text_form);
    tcase_add_test(tests, text_that_is_no_numeric_address_is_refused);
    tcase_add_test(tests, a_name_splits_from_its_port);
    tcase_add_test(tests, a_number_that_a_resolver_would_take_for_an_address_is_no_host);
    tcase_add_test(tests, a_list_names_the_item_that_is_wrong);
    tcase_add_test(tests, a_list_holds_32_addresses);
    tcase_add_test(tests, only_127_and_colon_colon_1_are_loopback);
    tcase_add_test(tests, a_dual_stack_socket_gives_back_the_same_address);
    tcase_add_test(tests, the_wire_form_swaps_each_ipv6_group);
}
