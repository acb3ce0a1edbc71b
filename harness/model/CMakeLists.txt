sw_add_module(model USES base lang)
