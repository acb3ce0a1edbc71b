sw_add_module(campaign USES advice device model suite reports)
