sw_add_module(cost USES base device)
