sw_add_module(audit USES device ptx suite reports)

# All but one need real compilers and disassemblers, and skip without them.
get_property(tests DIRECTORY PROPERTY TESTS)
list(REMOVE_ITEM tests audit.check)
set_tests_properties(${tests} PROPERTIES LABELS audit TIMEOUT 1500)
