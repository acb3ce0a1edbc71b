#ifndef SW_KERNEL_VIA_LEGACY_H
#define SW_KERNEL_VIA_LEGACY_H

/* What bodies use under --via legacy. NVRTC, nvcc and hipRTC declare it all themselves. */

#if defined(__HIP__) && !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#endif
