#ifndef SW_MODEL_AXIOMS_PTX_ASYNC_H
#define SW_MODEL_AXIOMS_PTX_ASYNC_H

/* Internal. The parts of the ptx model for what orders only some accesses: asynchronous operations,
 * restricted fences and proxies. */

#include "model/axioms/axioms.h"

/* As sw_derive_base, where x->sync has such ends. It also takes out of x->sync what an mbarrier's scopes do
 * not give, and adds what a fence gives through a relaxed arrival at the cluster barrier. */
void sw_derive_partial_base(sw_execution *x);

/* For accesses in base causality order: the kind of proxy fence that the way between them lacks, or
 * SW_PROXY_GENERIC if it lacks none. */
sw_proxy sw_missing_proxy_fence(const sw_execution *x, int from, int to);

#endif
