// The throughput of each primitive beside libcu++'s, with one kernel for both. Prints a Markdown table, and
// exits 1 if a cell is below 0.97x. Its argument is how many seconds a run may be expected to take (default
// 60); longer ones are left out.
#include <scopewise/sync.h>

#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include <algorithm>
#include <cmath>
#include <map>
#include <new>

enum { PERMITS = 16, LATCHES = 1024, REPEATS = 5, STAGES = 2, TILES = 3, MOST_THREADS = 1024 };
constexpr double LONG_RUN_SECONDS = 0.02, GOAL = 0.97;

template <sw_scope S>
constexpr auto theirs = S == SW_BLOCK ? cuda::thread_scope_block : cuda::thread_scope_device;

// Each contender has init(threads), and step(round, counter), which is one operation of one thread.
// clang-format off
template <sw_scope S> struct our_binary {
    sw_binary_semaphore s;
    __device__ void init(unsigned) { sw_binary_semaphore_init(&s, 1); }
    __device__ void step(unsigned, unsigned *n) { sw_binary_semaphore_acquire(&s, S); ++*n; sw_binary_semaphore_release(&s, S); }
};
template <sw_scope S> struct our_mutex {
    sw_mutex m;
    __device__ void init(unsigned) { sw_mutex_init(&m); }
    __device__ void step(unsigned, unsigned *n) { sw_mutex_lock(&m, S); ++*n; sw_mutex_unlock(&m, S); }
};
template <sw_scope S> struct their_binary { // also their mutex: libcu++ has no other
    cuda::binary_semaphore<theirs<S>> s;
    __device__ void init(unsigned) { new (&s) decltype(s)(1); }
    __device__ void step(unsigned, unsigned *n) { s.acquire(); ++*n; s.release(); }
};
template <sw_scope S> struct our_counting {
    sw_semaphore s;
    __device__ void init(unsigned) { sw_semaphore_init(&s, PERMITS); }
    __device__ void step(unsigned, unsigned *) { sw_semaphore_acquire(&s, S); sw_semaphore_release(&s, S); }
};
template <sw_scope S> struct their_counting {
    cuda::counting_semaphore<theirs<S>> s;
    __device__ void init(unsigned) { new (&s) decltype(s)(PERMITS); }
    __device__ void step(unsigned, unsigned *) { s.acquire(); s.release(); }
};
template <sw_scope S> struct our_latch {
    struct alignas(16) { sw_latch l; } each[LATCHES];
    __device__ void init(unsigned threads) { for (auto &e : each) sw_latch_init(&e.l, threads); }
    __device__ void step(unsigned round, unsigned *) { sw_latch_arrive_and_wait(&each[round].l, S); }
};
template <sw_scope S> struct their_latch {
    struct alignas(16) { cuda::latch<theirs<S>> l; } each[LATCHES];
    __device__ void init(unsigned threads) { for (auto &e : each) new (&e.l) cuda::latch<theirs<S>>(threads); }
    __device__ void step(unsigned round, unsigned *) { each[round].l.arrive_and_wait(); }
};
template <sw_scope S> struct our_barrier {
    sw_barrier b;
    __device__ void init(unsigned threads) { sw_barrier_init(&b, threads, S); }
    __device__ void step(unsigned, unsigned *) { sw_barrier_arrive_and_wait(&b, S); }
};
template <sw_scope S> struct their_barrier {
    cuda::barrier<theirs<S>> b;
    __device__ void init(unsigned threads) { new (&b) decltype(b)(threads); }
    __device__ void step(unsigned, unsigned *) { b.arrive_and_wait(); }
};
struct our_grid {
    sw_grid_barrier b;
    __device__ void init(unsigned) { sw_grid_barrier_init(&b); }
    __device__ void step(unsigned, unsigned *) { sw_grid_sync(&b); }
};
struct their_grid {
    __device__ void init(unsigned) {}
    __device__ void step(unsigned, unsigned *) { cooperative_groups::this_grid().sync(); }
};

// One thread's end of a pipeline in which every thread produces and consumes, 16 bytes a step.
struct our_pipeline {
    typedef sw_pipeline state;
    sw_pipeline_cursor producer, consumer;
    __device__ our_pipeline(state *shared) {
        if (threadIdx.x == 0) sw_pipeline_init(shared, STAGES, blockDim.x, blockDim.x);
        __syncthreads();
        producer = consumer = sw_pipeline_start(shared);
    }
    __device__ void fetch(uint4 *to, const uint4 *from) { sw_pipeline_acquire(&producer); sw_async_copy(to, from, 16); sw_pipeline_commit(&producer); }
    __device__ void wait() { sw_pipeline_wait(&consumer); }
    __device__ void release() { sw_pipeline_release(&consumer); }
};
struct their_pipeline {
    typedef cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
    cuda::pipeline<cuda::thread_scope_block> p;
    __device__ their_pipeline(state *shared) : p(cuda::make_pipeline(cooperative_groups::this_thread_block(), shared)) {}
    __device__ void fetch(uint4 *to, const uint4 *from) { p.producer_acquire(); cuda::memcpy_async(to, from, cuda::aligned_size_t<16>(16), p); p.producer_commit(); }
    __device__ void wait() { p.consumer_wait(); }
    __device__ void release() { p.consumer_release(); }
};
// clang-format on

struct record {
    unsigned long long start, end;
    unsigned count;
    sw_grid_barrier gate;
};

__device__ void stop_clock(unsigned long long start, record *out)
{
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicMax(&out->end, sw_clock_ns());
        atomicMin(&out->start, start);
    }
}

template <class T> __device__ void time_rounds(T *object, unsigned *counter, unsigned rounds, record *out)
{
    unsigned long long start = sw_clock_ns();
    for (unsigned round = 0; round < rounds; round++)
        object->step(round, counter);
    stop_clock(start, out);
}

__device__ uint4 tiles[TILES][MOST_THREADS]; // each holds its own number

__global__ void number_tiles()
{
    tiles[blockIdx.x][threadIdx.x].x = blockIdx.x;
}

// Each thread fetches a step ahead, and counts the steps in which it finds the right tile where its neighbour
// put it.
template <class T>
__global__ __launch_bounds__(1024, 2) void in_pipeline(char *, unsigned rounds, record *out)
{
    __shared__ alignas(typename T::state) char storage[sizeof(typename T::state)];
    __shared__ uint4 stages[STAGES][MOST_THREADS];
    T end((typename T::state *)storage);
    unsigned own = threadIdx.x, neighbour = (own + 1) % blockDim.x, right = 0;
    unsigned long long start = sw_clock_ns();
    end.fetch(&stages[0][own], &tiles[0][own]);
    for (unsigned round = 0; round < rounds; round++) {
        if (round + 1 < rounds)
            end.fetch(&stages[(round + 1) % STAGES][own], &tiles[(round + 1) % TILES][own]);
        end.wait();
        right += stages[round % STAGES][neighbour].x == round % TILES;
        end.release();
    }
    stop_clock(start, out);
    atomicAdd(&out->count, right);
}

// Each block has an object of its own, in shared memory.
template <class T> __global__ __launch_bounds__(1024, 2) void in_block(char *, unsigned rounds, record *out)
{
    __shared__ alignas(T) char storage[sizeof(T)];
    __shared__ unsigned counter;
    if (threadIdx.x == 0) {
        counter = 0;
        ((T *)storage)->init(blockDim.x);
    }
    __syncthreads();
    time_rounds((T *)storage, &counter, rounds, out);
    if (threadIdx.x == 0)
        atomicAdd(&out->count, counter);
}

// The grid has one object, in global memory.
template <class T>
__global__ __launch_bounds__(1024, 2) void in_device(char *memory, unsigned rounds, record *out)
{
    if (sw_global_rank() == 0)
        ((T *)memory)->init(gridDim.x * blockDim.x);
    sw_grid_sync(&out->gate);
    // This tells the compiler that warps are whole. Without that, libcu++'s latch is far slower.
    __syncthreads();
    time_rounds((T *)memory, &out->count, rounds, out);
}

typedef void (*kernel)(char *, unsigned, record *);
enum kind { LOCK, ADMISSION, MEETING, TRANSFER };

struct contest {
    const char *name;
    kind what;
    kernel block[2], device[2]; // ours, theirs; or null
};

template <template <sw_scope> class Ours, template <sw_scope> class Theirs>
contest between(const char *name, kind what)
{
    return { name,
             what,
             { in_block<Ours<SW_BLOCK>>, in_block<Theirs<SW_BLOCK>> },
             { in_device<Ours<SW_DEVICE>>, in_device<Theirs<SW_DEVICE>> } };
}

struct shape {
    unsigned blocks, threads;
};

static char *memory;
static record *result;
static double log_ratios, cells;

// The median of a few runs, or one long run. Negative if it failed.
static double seconds_for(kernel run, shape s, unsigned rounds, bool counts)
{
    double times[REPEATS];
    int done = 0;
    do {
        record r = { ~0ull, 0, 0, SW_GRID_BARRIER_INIT };
        void *arguments[] = { &memory, &rounds, &result };
        cudaMemcpy(result, &r, sizeof r, cudaMemcpyHostToDevice);
        if (cudaLaunchCooperativeKernel((void *)run, s.blocks, s.threads, arguments) != cudaSuccess ||
            cudaMemcpy(&r, result, sizeof r, cudaMemcpyDeviceToHost) != cudaSuccess ||
            (counts && r.count != s.blocks * s.threads * rounds))
            return -1;
        times[done] = 1e-9 * (r.end - r.start);
    } while (times[done++] < LONG_RUN_SECONDS && done < REPEATS);
    std::sort(times, times + done);
    return times[done / 2];
}

// A retry loop can take quadratic time and a kernel cannot be stopped, so a large shape runs only if the one
// before it promises an end within `longest`. Returns 0 if it does not.
static double seconds_or_skip(kernel run, const contest &c, shape s, unsigned rounds, double growth,
                              double before, double longest)
{
    static std::map<std::tuple<kernel, unsigned, unsigned>, double>
        known; // their semaphore is in two contests
    auto [entry, fresh] = known.try_emplace({ run, s.blocks, s.threads }, 0);
    if (fresh && (c.what >= MEETING || growth == 0 || (before > 0 && before * growth * growth <= longest)))
        entry->second = seconds_for(run, s, rounds, c.what == LOCK || c.what == TRANSFER);
    return entry->second;
}

// Prints the rows of one primitive at one scope. Returns how many miss the goal, or -1 on failure.
static int compare(const contest &c, bool device, const shape *shapes, int count, double longest)
{
    int misses = 0;
    double seconds[2] = { 0, 0 }, last_sharers = 1;
    for (const shape *s = shapes; (device ? c.device : c.block)[0] && s < shapes + count; s++) {
        unsigned sharers = device ? s->blocks * s->threads : s->threads;
        unsigned rounds = c.what >= MEETING ? (sharers > 4096 ? 64 : LATCHES) : std::max(1u, 4096 / sharers);
        printf("| %s | %s | %u x %u |", c.name, device ? "device" : "block", s->blocks, s->threads);
        for (int side = 0; side < 2; side++) {
            seconds[side] = seconds_or_skip((device ? c.device : c.block)[side], c, *s, rounds,
                                            sharers > 8192 ? sharers / last_sharers : 0, seconds[side],
                                            side ? longest : std::max(longest, 5.0));
            if (seconds[side] < 0)
                return -1;
            if (seconds[side] > 0)
                printf(" %.4g |", 1e-6 * s->blocks * s->threads * rounds / seconds[side]);
            else
                printf(" not run |");
        }
        bool both = seconds[0] > 0 && seconds[1] > 0;
        if (both) {
            printf(" %.2f", seconds[1] / seconds[0]);
            log_ratios += std::log(seconds[1] / seconds[0]);
            cells++;
        }
        printf(" |\n");
        fflush(stdout);
        misses += both && seconds[1] < GOAL * seconds[0];
        last_sharers = sharers;
    }
    return misses;
}

int main(int argc, char **argv)
{
    double longest = argc > 1 ? atof(argv[1]) : 60;
    cudaDeviceProp card;
    if (cudaGetDeviceProperties(&card, 0) != cudaSuccess || cudaMalloc(&memory, 1 << 20) != cudaSuccess ||
        cudaMalloc(&result, sizeof *result) != cudaSuccess) {
        fprintf(stderr, "cannot use the GPU: %s\n", cudaGetErrorString(cudaGetLastError()));
        return 77;
    }
    unsigned sms = card.multiProcessorCount, full = sms * (card.maxThreadsPerMultiProcessor / 1024);
    const shape in_blocks[] = { { 1, 1 }, { 1, 32 }, { 1, 256 }, { 1, 1024 }, { full, 1024 } };
    const shape in_grid[] = { { 1, 1 },    { 1, 32 },    { sms, 1 },    { 1, 1024 },
                              { sms, 32 }, { sms, 256 }, { full, 1024 } };
    const contest contests[] = {
        between<our_barrier, their_barrier>("barrier", MEETING),
        between<our_latch, their_latch>("latch", MEETING),
        between<our_binary, their_binary>("binary semaphore", LOCK),
        between<our_mutex, their_binary>("mutex", LOCK),
        between<our_counting, their_counting>("counting semaphore", ADMISSION),
        { "grid barrier", MEETING, {}, { in_device<our_grid>, in_device<their_grid> } },
        { "pipeline", TRANSFER, { in_pipeline<our_pipeline>, in_pipeline<their_pipeline> }, {} },
    };
    number_tiles<<<TILES, MOST_THREADS>>>();
    printf("%s, CUDA %d.%d. Millions of operations a second, over all threads.\n\n", card.name,
           CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    printf("| primitive | scope | blocks x threads | scopewise | libcu++ | ratio "
           "|\n|---|---|---|--:|--:|--:|\n");
    int misses = 0;
    for (const contest &c : contests) {
        int block = compare(c, false, in_blocks, std::size(in_blocks), longest);
        int device = block < 0 ? -1 : compare(c, true, in_grid, std::size(in_grid), longest);
        if (device < 0) {
            fprintf(stderr, "%s failed or miscounted: %s\n", c.name, cudaGetErrorString(cudaGetLastError()));
            return 3;
        }
        misses += block + device;
    }
    printf("\n%d of %.0f cells are below %.2fx. The geometric mean is %.2f.\n", misses, cells, GOAL,
           std::exp(log_ratios / cells));
    return misses > 0;
}
