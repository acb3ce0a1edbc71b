sw_add_module(advice USES base syntax model TESTS_USE suite)
