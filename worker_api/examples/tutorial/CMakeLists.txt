ambit_program(ambit-tutorial-worker worker.c)
target_link_libraries(ambit-tutorial-worker PRIVATE ambit_worker)
