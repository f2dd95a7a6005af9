ambit_suites(ambit_grid)
ambit_failing_allocator(grid_frames_test)

if(TARGET ambit-bullet)
    add_test(NAME grid_bullet_example COMMAND ambit-bullet)
endif()
