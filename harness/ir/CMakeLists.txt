sw_add_module(ir USES base syntax)
