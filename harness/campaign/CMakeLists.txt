sw_add_module(campaign USES advice audit device model suite reports)
