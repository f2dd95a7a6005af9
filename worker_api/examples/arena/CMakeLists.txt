ambit_program(ambit-arena-worker actors.c border.c bots.c game.c main.c scene.c)
target_link_libraries(ambit-arena-worker PRIVATE ambit_worker ambit_client)
