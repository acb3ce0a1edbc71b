sw_add_module(reports USES base)
