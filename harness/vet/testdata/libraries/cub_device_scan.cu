// scopewise: --kernel DeviceScanInitKernel --grid 1 --block 128 --arg tile_state={tiles=u64[64]} --arg num_tiles=8 --then
// scopewise: --kernel DeviceScanKernel --grid 8 --block 128 --arg d_in=int[22000]:random:1000 --arg d_out=int[22000]
// scopewise: --arg tile_state={@tile_state.tiles} --arg start_tile=0 --arg num_items=22000
// CUB's device-wide scan: one kernel resets the tiles' states, and the next looks back over them.
#include <cub/device/device_scan.cuh>

cudaError_t scan(void *storage, size_t &bytes, const int *in, int *out, int count) {
  return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, count);
}
