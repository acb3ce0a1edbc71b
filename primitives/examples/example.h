#ifndef SW_EXAMPLE_H
#define SW_EXAMPLE_H

/* Lets one example build for a GPU (nvcc -x cu FILE) and for host threads (cc -std=c11 -pthread FILE). */

#include <scopewise/sync.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXAMPLE_SHARED_BYTES = 4096 };

#ifdef __CUDACC__
#define KERNEL static __global__
#define DEVICE __device__
#else
#define KERNEL static
#define DEVICE
#endif

/* Runs kernel(state) on a copy of `state`, and copies it back. */
static bool run(void (*kernel)(void *), unsigned blocks, unsigned threads, void *state, size_t bytes)
{
#ifdef __CUDACC__
    void *copy = NULL;
    cudaMalloc(&copy, bytes);
    cudaMemcpy(copy, state, bytes, cudaMemcpyHostToDevice);
    kernel<<<blocks, threads, EXAMPLE_SHARED_BYTES>>>(copy);
    cudaMemcpy(state, copy, bytes, cudaMemcpyDeviceToHost);
    cudaFree(copy);
    cudaError_t status = cudaGetLastError();
    const char *failure = status == cudaSuccess ? NULL : cudaGetErrorString(status);
#else
    sw_host_config config = { .grid = { blocks, 1, 1 },
                              .block = { threads, 1, 1 },
                              .shared_bytes = EXAMPLE_SHARED_BYTES };
    sw_host_error error;
    const char *failure = sw_host_launch(&config, kernel, state, &error) ? NULL : error.message;
    (void)bytes;
#endif
    if (failure)
        fprintf(stderr, "%s\n", failure);
    return !failure;
}

#endif
