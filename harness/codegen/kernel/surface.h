#ifndef SW_KERNEL_SURFACE_H
#define SW_KERNEL_SURFACE_H

/* A surface lies in a CUDA array, which has no address. So a cell that is used through one is planned in
 * device memory like any other, and the array has a word for each word there. Kernels before and after the
 * test copy between the two. The test's texture is then of that array too. */

#include "codegen/kernel/body.h"

/* "SURFACE, {X, Y}" as %1, %2 and %3. A surface takes X in bytes, and a texture in words. */
#define SW_SURFACE_PLACE(object, in, at, bytes)                                         \
    "l"((in)->launch->object), "r"(sw_word_number(in, at) % SW_SURFACE_SIDE * (bytes)), \
        "r"(sw_word_number(in, at) / SW_SURFACE_SIDE)

#define SW_SURFACE_WRITE(name, type, in, at, value)                         \
    asm volatile(name ".2d." type ".trap [%1, {%2, %3}], %0;" ::"r"(value), \
                 SW_SURFACE_PLACE(surface, in, at, 4)                       \
                 : "memory")

SW_FUNCTION sw_u32 sw_surface_load(const sw_instance *in, const void *at)
{
    sw_u32 value;
    asm volatile("suld.b.2d.b32.trap %0, [%1, {%2, %3}];"
                 : "=r"(value)
                 : SW_SURFACE_PLACE(surface, in, at, 4)
                 : "memory");
    return value;
}

SW_FUNCTION sw_u32 sw_texture_load(const sw_instance *in, const void *at)
{
    sw_u32 value;
    asm volatile("{ .reg .b32 g, b, a;\n\ttex.2d.v4.u32.s32 {%0, g, b, a}, [%1, {%2, %3}]; }"
                 : "=r"(value)
                 : SW_SURFACE_PLACE(texture, in, at, 1)
                 : "memory");
    return value;
}

SW_FUNCTION void sw_copy_surface_cells(const sw_instance *in, bool to_surface)
{
    SW_ROLLED
    for (sw_u32 cell = 0, left = in->launch->surface_cells; left; cell++, left >>= 1) {
        sw_u32 *at = (sw_u32 *)SW_OPEN_CELL(in, cell);
        SW_ROLLED
        for (sw_u32 i = 0; left & 1 && i < in->launch->cell_length[cell]; i++) {
            if (to_surface)
                SW_SURFACE_WRITE("sust.b", "b32", in, at + i, at[i]);
            else
                at[i] = sw_surface_load(in, at + i);
        }
    }
}

#endif
