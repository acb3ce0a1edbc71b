sw_add_module(lang USES base)
