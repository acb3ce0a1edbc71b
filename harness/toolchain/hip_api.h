#ifndef SW_HIP_API_H
#define SW_HIP_API_H

/* HIP's own headers, for either of its platforms. On AMD its functions are in libraries, which are loaded at
 * run time. On NVIDIA they are inline functions over CUDA's libraries, which are then linked. */

#include "toolchain/library.h"

#include <stdbool.h>

#ifdef __HIP_PLATFORM_NVIDIA__

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <hip/hip_version.h>

/* Older HIP names what CUDA 13 removed. None of it is used, so any other field or result will do. */
#if CUDA_VERSION >= 13000 && HIP_VERSION_MAJOR < 6
#define clockRate asyncEngineCount
#define memoryClockRate unifiedAddressing
#define computeMode streamPrioritiesSupported
#define cooperativeMultiDeviceLaunch globalL1CacheSupported
#define kernelExecTimeoutEnabled localL1CacheSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrMax
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#endif

enum { SW_HIP_ON_NVIDIA = true };

#define SW_HIP_SYMBOL(slot, function) \
    ((slot) = (__typeof__(slot))(void (*)(void))(function), (sw_symbol){ 0 }),

#else

enum { SW_HIP_ON_NVIDIA = false };

#define SW_HIP_SYMBOL SW_SYMBOL

#endif

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#endif
