sw_add_module(model USES base lang TESTS_USE suite)
