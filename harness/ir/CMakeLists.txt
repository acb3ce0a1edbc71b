sw_add_module(ir USES base TESTS_USE syntax)
