ambit_suites(ambit_proto)
