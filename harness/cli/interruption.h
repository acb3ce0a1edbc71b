#ifndef SW_CLI_INTERRUPTION_H
#define SW_CLI_INTERRUPTION_H

#include <signal.h>

/* From now on, SIGINT and SIGTERM set the flag that this returns, so that the command can end in good order.
 * A second signal of the same kind is not caught. */
const volatile sig_atomic_t *sw_catch_interruption(void);

#endif
