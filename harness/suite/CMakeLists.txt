sw_add_module(suite USES base syntax TESTS_USE model campaign)
