#ifndef SW_CODEGEN_LOWERING_TABLE_H
#define SW_CODEGEN_LOWERING_TABLE_H

/* How each instruction is written in C with each library, for kernels and for advice alike. */

#include "base/text.h"
#include "ir/test.h"

typedef enum { SW_THROUGH_PRIMITIVES, SW_THROUGH_LIBCU, SW_THROUGH_HIP, SW_THROUGH_LEGACY } sw_lowering;

/* What the caller knows that the instruction does not say. */
enum {
    SW_IN_KERNEL = 1 << 0, /* every wait is bounded, and no access may be optimised away */
    SW_IN_ADVICE = 1 << 1, /* as a person would write it */
    SW_ON_CPU = 1 << 2,
    SW_ON_HIP = 1 << 3,
    SW_AS_BINARY = 1 << 4, /* which semaphore it is */
    SW_AS_HANDOFF = 1 << 5,
    SW_AS_PLAIN = 1 << 6, /* write it as a weak access */
};

/* The instruction's form, or NULL if that library has none. A form with a ';' is a statement; any other is an
 * expression, to be assigned to the result if there is one. */
const char *sw_lowering_form(const sw_instruction *instruction, sw_lowering via, unsigned context);

/* The library's name for a read-modify-write, or NULL. */
const char *sw_lowering_update(sw_lowering via, sw_alu alu);

/* Whether the instruction's operands are a signed type. */
bool sw_lowering_is_signed(const sw_instruction *instruction);

/* Append a form. These fields are the same for every caller:
 *   $o $s  the order and scope      $O  the order of a failed compare-and-swap    $S  an AMD fence's scope
 *   $u     the update's name        $g  the operator or comparison                $P  the proxy
 * and `put_field` writes the rest, given the text that follows the '$':
 *   $l $f $m  pointers to the address, source and mbarrier     $p  $l as a pointer to $t;  $x  what that
 * points to $a $b     the operands    $-  what makes an addition subtract    $r  the result and " = "    $L
 * the label $t $T     the type, and its suffix in primitives/          $(type)  a cast to a pointer, if one
 * is needed $i $c $k  a barrier's number, count and mask               $z  a copy's size
 *   $&        what bounds a branch that goes back              "$ "  the gap between two statements */
void sw_lowering_expand(const char *form, const sw_instruction *instruction, sw_lowering via,
                        void (*put_field)(const void *context, const char *field), const void *context,
                        sw_text *out);

#endif
