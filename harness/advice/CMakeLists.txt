sw_add_module(advice USES base syntax model codegen TESTS_USE suite)
