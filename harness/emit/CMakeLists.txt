sw_add_module(emit USES lang primitives)
