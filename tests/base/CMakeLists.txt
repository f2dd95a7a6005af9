# For a test that includes failing_allocator.h.
function(ambit_failing_allocator target)
    target_link_options(${target} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
endfunction()

ambit_suites(ambit_grid)
ambit_failing_allocator(base_containers_test)
