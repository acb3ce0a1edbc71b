sw_add_module(ptx USES base)
