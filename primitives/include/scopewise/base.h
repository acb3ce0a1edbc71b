#ifndef SCOPEWISE_BASE_H
#define SCOPEWISE_BASE_H

/* The types and qualifiers that every other header uses. Names that start with sw_impl_ or SW_IMPL_, and the
 * folder backend/, are internal and may change in any release. */

/* Exactly one is 1. A CUDA or HIP file is compiled once for the host and once for each device. */
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
#define SW_BACKEND_CUDA 0
#define SW_BACKEND_AMD 1
#define SW_BACKEND_HOST 0
#elif defined(__CUDA_ARCH__)
#define SW_BACKEND_CUDA 1
#define SW_BACKEND_AMD 0
#define SW_BACKEND_HOST 0
#else
#define SW_BACKEND_CUDA 0
#define SW_BACKEND_AMD 0
#define SW_BACKEND_HOST 1
#endif

/* SW_HOST_DEVICE makes a function callable on either side. SW_FUNCTION also makes it static and inlines it,
 * which is what turns a constant order and scope into one instruction. */
#if defined(__HIP__) || (defined(__clang__) && defined(__CUDA__))
#define SW_HOST_DEVICE __attribute__((host, device))
#define SW_FUNCTION static inline __attribute__((always_inline, unused)) SW_HOST_DEVICE
#elif defined(__CUDACC_RTC__)
#define SW_HOST_DEVICE __device__
#define SW_FUNCTION static __forceinline__ __attribute__((unused)) SW_HOST_DEVICE
#elif defined(__CUDACC__)
#define SW_HOST_DEVICE __host__ __device__
#define SW_FUNCTION static __forceinline__ __attribute__((unused)) SW_HOST_DEVICE
#elif defined(__OPTIMIZE__)
#define SW_HOST_DEVICE
#define SW_FUNCTION static inline __attribute__((always_inline, unused))
#else
#define SW_HOST_DEVICE
#define SW_FUNCTION static inline __attribute__((unused))
#endif

#ifdef __cplusplus
#define SW_IMPL_ALIGNED(bytes) alignas(bytes)
#else
#include <stdbool.h>
#define SW_IMPL_ALIGNED(bytes) _Alignas(bytes)
#endif

/* NVRTC has no standard headers, and <stdint.h> does not compile under hipRTC 6.3. */
typedef unsigned char sw_u8;
typedef unsigned short sw_u16;
typedef unsigned int sw_u32;
typedef unsigned long long sw_u64;
typedef int sw_i32;
typedef long long sw_i64;

typedef struct {
    SW_IMPL_ALIGNED(16) sw_u64 lo;
    sw_u64 hi;
} sw_u128;

/* As in C11 7.17.3, with the values of GCC's __ATOMIC_ constants. */
typedef enum { SW_RELAXED = 0, SW_ACQUIRE = 2, SW_RELEASE = 3, SW_ACQ_REL = 4, SW_SEQ_CST = 5 } sw_order;

/* Sets of threads, each inside the next. SW_THREAD is the answer of sw_widest_scope() for a local variable;
 * as an argument it acts as SW_BLOCK. Where there are no clusters SW_CLUSTER acts as SW_DEVICE. */
typedef enum { SW_THREAD, SW_BLOCK, SW_CLUSTER, SW_DEVICE, SW_SYSTEM } sw_scope;

typedef enum {
    SW_SPACE_GLOBAL,
    SW_SPACE_SHARED,         /* the caller's own block's */
    SW_SPACE_CLUSTER_SHARED, /* that of any block of the caller's cluster, its own included */
    SW_SPACE_LOCAL,
    SW_SPACE_CONSTANT
} sw_space;

typedef struct {
    sw_u32 x, y, z;
} sw_dim3;

/* Bit i stands for lane i, on 32 lanes and on 64. */
typedef sw_u64 sw_lanes;

/* A time limit that never expires. */
#define SW_FOREVER (~0ull)

/* Define as 1 to check each call's scope against its object's placement, and other preconditions. */
#ifndef SW_DEBUG
#define SW_DEBUG 0
#endif

SW_FUNCTION sw_dim3 sw_dim3_make(sw_u32 x, sw_u32 y, sw_u32 z)
{
    sw_dim3 made = { x, y, z };
    return made;
}

SW_FUNCTION sw_u64 sw_impl_volume(sw_dim3 size)
{
    return (sw_u64)size.x * size.y * size.z;
}

/* The position of `index` in a box of `size`, x varying fastest. */
SW_FUNCTION sw_u64 sw_impl_flatten(sw_dim3 index, sw_dim3 size)
{
    return ((sw_u64)index.z * size.y + index.y) * size.x + index.x;
}

SW_FUNCTION bool sw_impl_acquires(sw_order order)
{
    return order != SW_RELAXED && order != SW_RELEASE;
}

SW_FUNCTION bool sw_impl_releases(sw_order order)
{
    return order != SW_RELAXED && order != SW_ACQUIRE;
}

#endif
