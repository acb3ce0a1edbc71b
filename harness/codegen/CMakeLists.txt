sw_add_module(codegen USES syntax primitives)
