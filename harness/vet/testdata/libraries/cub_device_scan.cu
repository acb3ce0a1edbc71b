// CUB's device-wide scan: one kernel resets the tiles' states, and the next looks back over them.
#include <cub/device/device_scan.cuh>

cudaError_t scan(void *storage, size_t &bytes, const int *in, int *out, int count) {
  return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, count);
}
