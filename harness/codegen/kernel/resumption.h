#ifndef SW_KERNEL_RESUMPTION_H
#define SW_KERNEL_RESUMPTION_H

/* How the stream engine resumes the host thread that calls the driver. Both compile this file. */

#include "codegen/kernel/launch.h"

/* Where an instance stands, if not at a call. */
enum { SW_AT_START = -1, SW_AT_END = 0x7fff };

typedef struct {
    sw_i64 *saved; /* for each instance: where it stands, then its registers */
    sw_u32 words;  /* of that, for one */
    sw_u32 role;
    sw_i32 from;   /* resume the instances that stand here */
    sw_i32 result; /* of the query that they made */
    sw_i32 spin_limit;
} sw_resumption;

#endif
