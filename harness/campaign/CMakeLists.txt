sw_add_module(campaign USES device model suite reports)
