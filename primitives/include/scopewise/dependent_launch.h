#ifndef SCOPEWISE_DEPENDENT_LAUNCH_H
#define SCOPEWISE_DEPENDENT_LAUNCH_H

/* Programmatic dependent launch: a kernel starts before the one ahead of it in its stream has ended (PTX ISA,
 * "griddepcontrol"). The earlier kernel is the prerequisite, and the later one the dependent.
 *
 * Without SW_HAS_DEPENDENT_LAUNCH both calls do nothing, and stream order gives their guarantee. So ask for a
 * programmatic launch only of a kernel that was compiled with it: one whose cudaFuncAttributes::ptxVersion is
 * at least 90. Older PTX has no wait, even on a card that could overlap it. */

#include <scopewise/backend/select.h>

/* Lets the dependent start, once every block of the caller's grid has called this or ended. It publishes
 * nothing, and the dependent need not start early, so the caller must never wait for it. */
SW_FUNCTION void sw_launch_dependents(void)
{
#if SW_HAS_DEPENDENT_LAUNCH
    sw_impl_launch_dependents();
#endif
}

/* Waits until the prerequisites have ended. All that they did then happens before what the caller does next.
 * Each thread that uses their results, or overwrites what they read, calls it or meets one that has at a
 * barrier. It returns at once in an ordinary launch. */
SW_FUNCTION void sw_wait_for_prerequisites(void)
{
#if SW_HAS_DEPENDENT_LAUNCH
    sw_impl_wait_for_prerequisites();
#endif
}

#endif
