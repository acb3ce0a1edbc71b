sw_add_module(advice USES base lang model TESTS_USE suite)
