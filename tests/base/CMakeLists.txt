ambit_suites(ambit_grid)
