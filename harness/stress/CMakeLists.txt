sw_add_module(stress USES codegen)
