sw_add_module(syntax USES ir)
