sw_add_module(model USES base syntax TESTS_USE suite)
