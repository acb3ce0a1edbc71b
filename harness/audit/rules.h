#ifndef SW_AUDIT_RULES_H
#define SW_AUDIT_RULES_H

/* What each target's instructions mean, and which of them an order needs. All of it is tables. */

#include "audit/code.h"

/* An instruction set, in one mode. Rules name sets of them. */
typedef enum {
    SW_ISA_PTX = 1 << 0,
    SW_ISA_SASS = 1 << 1,
    SW_ISA_GFX90A = 1 << 2,
    SW_ISA_GFX942 = 1 << 3,
    SW_ISA_GFX10_WGP = 1 << 4,
    SW_ISA_GFX10_CU = 1 << 5,
    SW_ISA_GFX11_WGP = 1 << 6,
    SW_ISA_GFX11_CU = 1 << 7,
    SW_ISA_GFX12_WGP = 1 << 8,
    SW_ISA_GFX12_CU = 1 << 9,
    SW_ISA_NVIDIA = SW_ISA_PTX | SW_ISA_SASS,
    SW_ISA_WGP = SW_ISA_GFX10_WGP | SW_ISA_GFX11_WGP | SW_ISA_GFX12_WGP,
    SW_ISA_CU = SW_ISA_GFX10_CU | SW_ISA_GFX11_CU | SW_ISA_GFX12_CU,
} sw_isa;

/* The set of those that an architecture has; 0 if there are no rules for it. */
unsigned sw_isas_of(const char *arch);

/* "ptx", "sass", "cu" or "wgp". */
const char *sw_isa_level(sw_isa isa);

/* Where its rules come from. */
const char *sw_isa_source(sw_isa isa);

/* A pattern is the words that the text must have, the mnemonic first. Words are parted by dots and spaces.
 * One that ends in * is a prefix, and one that starts with ! must be absent. */
bool sw_rules_match(const char *text, const char *pattern);

/* Fill in what insn->text does. False if it seems to touch memory or control, and no rule knows it. */
bool sw_rules_classify(sw_isa isa, sw_insn *insn);

/* If the instruction is an update that PCIe does not carry, the source of that rule; else NULL. */
const char *sw_rules_lost_over_pcie(sw_isa isa, const sw_insn *insn);

/* The least extent, of those that the instruction set can encode for that access, that covers `asked`. */
sw_extent sw_rules_least_extent(sw_isa isa, unsigned kinds, sw_extent asked);

typedef enum { SW_NEED_RELEASE, SW_NEED_ACQUIRE, SW_NEED_SC, SW_NEEDS } sw_need;

/* One thing that must happen. A wait is for `counters`; if `for_first`, for those the first access is on. */
typedef struct {
    const char *name;
    unsigned counters;
    bool for_first;
    sw_effect effect;
    sw_extent extent; /* SW_TO_NONE: the one asked for */
} sw_rule_step;

enum { SW_RULE_STEPS = 3 };

/* Between two accesses that `needs` orders at an extent from `least` to `most`, every path must take these
 * steps in this order. Several rules may apply at once. */
typedef struct {
    unsigned isas, needs;
    sw_extent least, most;
    const sw_rule_step *steps[SW_RULE_STEPS];
    const char *source; /* NULL: that of the instruction set */
} sw_rule;

extern const sw_rule sw_rules[]; /* ended by a row whose `isas` is 0 */

const char *sw_extent_name(sw_extent extent);

#endif
