sw_add_module(vet USES base ir syntax model ptx toolchain)
