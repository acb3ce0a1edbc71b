sw_add_module(suite USES base lang TESTS_USE model)
