#ifndef SW_CODEGEN_LOWERING_TABLE_H
#define SW_CODEGEN_LOWERING_TABLE_H

/* How each instruction is written in C with each library, for kernels and for advice alike. */

#include "base/text.h"
#include "ir/test.h"

typedef enum {
    SW_THROUGH_PRIMITIVES,
    SW_THROUGH_LIBCU,
    SW_THROUGH_HIP,
    SW_THROUGH_LEGACY,
    SW_THROUGH_PTX, /* it has no forms here: see ptx_form.h */
} sw_lowering;

/* What the caller knows that the instruction does not say. */
enum {
    SW_IN_KERNEL = 1 << 0, /* every wait is bounded, and no access may be optimised away */
    SW_IN_ADVICE = 1 << 1, /* as a person would write it */
    SW_ON_CPU = 1 << 2,    /* any host thread */
    SW_ON_HIP = 1 << 3,
    SW_AS_BINARY = 1 << 4, /* which semaphore it is */
    SW_AS_HANDOFF = 1 << 5,
    SW_AS_PLAIN = 1 << 6,      /* write it as a weak access */
    SW_AS_WHOLE_WARP = 1 << 7, /* no lane of its warp runs other code, so a barrier can be aligned */
    SW_AT_SHARED = 1 << 8,     /* where its address is, or with none its mbarrier, unless in global memory */
    SW_AT_REMOTE = 1 << 9,     /* in another block's shared memory */
    SW_AT_LOCAL = 1 << 10,
    SW_FROM_SHARED = 1 << 11, /* its source */
    SW_WITH_PHASES = 1 << 12, /* its mbarrier is declared as one */
};

/* The instruction's form, or NULL if that library has none. For a kernel a form does exactly what the
 * instruction does, since anything stronger would hide a fault. A form with a ';' is a statement; any other
 * is an expression, to be assigned to the result if there is one. */
const char *sw_lowering_form(const sw_instruction *instruction, sw_lowering via, unsigned context);

/* The library's name for a read-modify-write, or NULL. */
const char *sw_lowering_update(sw_lowering via, sw_alu alu);

/* Whether the instruction's operands are a signed type. */
bool sw_lowering_is_signed(const sw_instruction *instruction);

/* Append a form. These fields are the same for every caller:
 *
 *   $o $s     the order and scope
 *   $O $S     the order of a failed compare-and-swap; the scope of an AMD fence
 *   $u $g $P  the update's name; the operator or comparison; the proxy
 *
 * `put_field` writes the rest, given the text that follows the '$':
 *
 *   $l $f $m  pointers to the address, source and mbarrier
 *   $p $x     $l as a pointer to $t; what that points to
 *   $a $b $r  the operands; the result and " = "
 *   $- $L     what makes an addition subtract; the label
 *   $t $T     the type, and its suffix in primitives/
 *   $(type)   a cast to a pointer, if one is needed
 *   $i $c $k  a barrier's number, count and mask
 *   $z        a copy's size
 *   "$ "      the gap between two statements
 *
 * Only a kernel's forms have these:
 *
 *   $0 to $3  the values of a list; $A to $D, its results
 *   $w $F     the width; the format and operation of a float's update
 *   $< $>     the list packed into one value; the statements that unpack $b
 *   $&        what bounds a branch that goes back */
void sw_lowering_expand(const char *form, const sw_instruction *instruction, sw_lowering via,
                        void (*put_field)(const void *context, const char *field), const void *context,
                        sw_text *out);

#endif
