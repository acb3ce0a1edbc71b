#ifndef SW_AUDIT_ORDER_H
#define SW_AUDIT_ORDER_H

#include "audit/probe.h"
#include "audit/report.h"
#include "audit/rules.h"

/* A probe, and its code with each instruction matched to an operation of the source. */
typedef struct {
    sw_arena arena;
    const sw_probe *probe;
    const sw_routine *routine;
    sw_isa isa;
    sw_extent shared_extent; /* the furthest that shared memory reaches */
    sw_audit_report *report;
    int (*op_of)[2]; /* for each instruction, the two ops that it stands for, or -1: the second is a
                    barrier's wait */
    sw_extent needed[SW_EFFECTS]; /* the widest that any rule asked for */
} sw_checker;

/* Check each pair of ops that the source orders, and fill in `needed`. False if memory runs out. */
bool sw_audit_check_order(sw_checker *checker);

#endif
