sw_add_module(device USES toolchain stress)
sw_use_vendors(sw_device)
