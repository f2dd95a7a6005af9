ambit_program(ambit-tutorial-client client.c)
target_link_libraries(ambit-tutorial-client PRIVATE ambit_client)
