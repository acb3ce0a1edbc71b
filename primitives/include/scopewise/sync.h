#ifndef SCOPEWISE_SYNC_H
#define SCOPEWISE_SYNC_H

/* All of scopewise's synchronisation layer, for C11, C++, CUDA and HIP. Each header can also be included
 * alone. */

#include <scopewise/async.h>
#include <scopewise/atomic.h>
#include <scopewise/barrier.h>
#include <scopewise/clock.h>
#include <scopewise/dependent_launch.h>
#include <scopewise/fence.h>
#include <scopewise/group.h>
#include <scopewise/handoff.h>
#include <scopewise/identity.h>
#include <scopewise/latch.h>
#include <scopewise/mbarrier.h>
#include <scopewise/mutex.h>
#include <scopewise/pipeline.h>
#include <scopewise/semaphore.h>
#include <scopewise/space.h>
#include <scopewise/ticket_lock.h>
#include <scopewise/wait.h>
#include <scopewise/warp.h>

/* The device pass of a CUDA or HIP file parses its host code too. Run-time compilers have none. */
#if SW_BACKEND_HOST
#include <scopewise/launch.h>
#elif !defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
#if __has_include(<pthread.h>)
#include <scopewise/launch.h>
#endif
#endif

#endif
