ambit_program(ambit-arena keyboard.c main.c player.c screen.c script.c)
target_link_libraries(ambit-arena PRIVATE ambit_client)
