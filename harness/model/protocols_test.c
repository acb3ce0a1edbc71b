/* Arrays, mbarriers, copies, barriers and lifetimes: each rule, with a test on either side of it. The answers
 * are read from the PTX ISA. */

#include "model/examples.h"

#define WAIT(order, parity) "W:; mbarrier.try_wait.parity" order " r9, [m], " parity "; @!r9 bra W; "
#define PAIR "# cta 0,cluster 0: "
#define OTHER "# cta 1,cluster 0: "
#define TILE "g[4]=7; s[4]=0; s @ shared; "
#define REMOTE "x=0; x @ shared cta 1; "
#define STALE "# exists (P1:r0 == 0)"
#define SPIN(scope) "L:; ld.acquire." scope " r8, f; beq r8, 0, L; "

static const example memory[] = {
    { "forbidden", "x[2]=0; # cta 0: st [x+4], 1; ld r0, [x]; # exists (P0:r0 == 1 \\/ x[1] == 0)" },
    { "allowed", "x[2]=0; # cta 0: mov r1, 1; shl r1, r1, 2; st [x+r1], 5; # exists (x == 0 /\\ x[1] == 5)" },
    { "forbidden lifetime", "x[2]=0; # cta 0: mov r1, 8; st [x+r1], 5; # exists (x == 5)" },
    { "forbidden lifetime", "x[2]=0; # cta 0: mov r1, 2; st [x+r1], 5; # exists (x[1] == 5)" },
    { "allowed",
      "x[2]=0; # cta 0: st.b64 [x], 0x200000001; ld.b8 r0, [x+4]; # exists (P0:r0 == 2 /\\ x == 1)" },
    { "allowed", "# cta 0: mov.b64 r0, {1, 2}; mov.b64 {r1, r2}, r0; # exists (P0:r1 == 1 /\\ P0:r2 == 2)" },
    { "forbidden", "x=0; # cta 0: setp.lt r0, 2, 1; @r0 st x, 1; @!r0 st x, 2; # exists (x != 2)" },
    /* A vector tears between its elements, and one wide access does not. */
    { "allowed",
      "x[2]=0; # cta 0: st.relaxed.gpu.v2.b32 [x], {1, 1}; # cta 1: ld.relaxed.gpu.v2.b32 {r0, r1}, [x]; "
      "# exists (P1:r0 != P1:r1)" },
    { "forbidden",
      "x[2]=0; # cta 0: st.relaxed.gpu.b64 [x], 0x100000001; # cta 1: ld.relaxed.gpu.b64 r2, [x]; "
      "mov.b64 {r0, r1}, r2; # exists (P1:r0 != P1:r1)" },
    { "allowed mixed-size",
      "x[2]=0; # cta 0: st.relaxed.gpu.b64 [x], 1; # cta 1: ld.relaxed.gpu r0, [x]; " STALE },
    { "forbidden", "x[2]=0; # cta 0: st.b64 [x], 1; bar.sync 0; # cta 0: bar.sync 0; ld r0, [x]; " STALE },
    { "forbidden",
      "x=0; # cta 0: red.add.f32 x, 1.5; # cta 1: red.add.f32 x, 0.25; # exists (x != 0x3fe00000)" },
    /* Float addition is not associative: 2^24 + 1 rounds to even. */
    { "allowed",
      "x=0x4b800000; # cta 0: red.add.f32 x, 1.0; red.add.f32 x, 1.0; # exists (x == 0x4b800000)" },
    { "allowed", "x=0; # cta 0: red.add.noftz.f16x2 x, 0x3c003c00; # cta 1: atom.add.noftz.f16x2 r0, x, 0; "
                 "# exists (P1:r0 == 0x3c00)" },
    { "forbidden", "x=1; # cta 0: ld.global.nc r0, x; # cta 1: ld.global.nc r0, x; " STALE },
    { "allowed non-coherent",
      "x=0; # cta 0: st x, 1; bar.sync 0; # cta 0: bar.sync 0; ld.global.nc r0, x; " STALE },
    { "forbidden", "x=0; # cta 0: st.mmio.relaxed.sys x, 1; # cta 1: ld.mmio.relaxed.sys r1, x; "
                   "ld.mmio.relaxed.sys r0, x; # exists (P1:r1 == 1 /\\ P1:r0 == 0)" },
    { "forbidden race", "f=0; # cta 0: st.relaxed.cta f, 1; # cta 1: " SPIN("cta") "# exists (P1:r8 == 0)" },
    { "forbidden", "f=0; # cta 0: st.relaxed.gpu f, 1; # cta 1: " SPIN("gpu") "# exists (P1:r8 == 0)" },
};

#define HAND_OVER(count, arrive, wait) \
    "x=0; m @ mbarrier " count "; # cta 0: st x, 1; " arrive "; # cta 0: " wait "ld r0, x; " STALE
#define REMOTE_HAND_OVER(arrive, wait) \
    "x=0; m @ mbarrier 1, cta 1; " PAIR "st x, 1; " arrive " _, [m]; " OTHER wait "ld r0, x; " STALE
#define INIT_THEN_ARRIVE(fence)                                                                \
    "x=0; m @ mbarrier, cta 1; " PAIR "barrier.cluster.arrive.relaxed; barrier.cluster.wait; " \
    "mbarrier.arrive.cluster _, [m]; ld r0, x; " OTHER "st x, 1; mbarrier.init [m], 1; " fence \
    "barrier.cluster.arrive.relaxed; barrier.cluster.wait; # exists (P0:r0 == 0)"

static const example mbarriers[] = {
    { "forbidden", HAND_OVER("1", "mbarrier.arrive _, [m]", WAIT("", "0")) },
    { "allowed hangs", HAND_OVER("1", "mbarrier.arrive _, [m]", WAIT("", "1")) },
    { "allowed", HAND_OVER("1", "mbarrier.arrive.relaxed.cta _, [m]", WAIT("", "0")) },
    { "allowed", HAND_OVER("1", "mbarrier.arrive _, [m]", WAIT(".relaxed.cta", "0")) },
    { "forbidden", HAND_OVER("1", "fence.release.cta; mbarrier.arrive.relaxed.cta _, [m]",
                             WAIT(".relaxed.cta", "0") "fence.acquire.cta; ") },
    { "allowed", HAND_OVER("1", "mbarrier.arrive _, [m]", "mbarrier.try_wait.parity r9, [m], 0; ") },
    { "forbidden hangs", HAND_OVER("2", "mbarrier.arrive _, [m]", WAIT("", "0")) },
    { "forbidden", HAND_OVER("2", "mbarrier.arrive _, [m], 2", WAIT("", "0")) },
    { "forbidden", HAND_OVER("2", "mbarrier.arrive _, [m]",
                             "mbarrier.arrive r7, [m]; W:; mbarrier.test_wait r9, [m], r7; @!r9 bra W; ") },
    { "forbidden hangs", HAND_OVER("1", "mbarrier.arrive _, [m]; mbarrier.arrive _, [m]", WAIT("", "0")) },
    { "forbidden hangs", HAND_OVER("1", "mbarrier.arrive.expect_tx _, [m], 16", WAIT("", "0")) },
    { "forbidden",
      HAND_OVER("1", "mbarrier.arrive.expect_tx _, [m], 16; mbarrier.complete_tx [m], 16", WAIT("", "0")) },
    { "allowed",
      "m @ mbarrier 2; # cta 0: mbarrier.arrive_drop _, [m]; mbarrier.arrive _, [m]; " WAIT(
          "", "0") "mbarrier.arrive _, [m]; mbarrier.test_wait.parity r0, [m], 1; # exists (P0:r0 == 1)" },
    { "forbidden barrier", "m @ mbarrier 1; # cta 0: mbarrier.arrive _, [m], 2; # exists false" },
    { "forbidden barrier", "m @ mbarrier 1; # cta 0: mbarrier.arrive.noComplete _, [m], 1; # exists false" },
    { "forbidden lifetime",
      "m @ mbarrier; # cta 0: mbarrier.init [m], 1; # cta 0: mbarrier.arrive _, [m]; # exists false" },
    { "forbidden", "m @ mbarrier; # cta 0: mbarrier.init [m], 1; bar.sync 0; # cta 0: bar.sync 0; "
                   "mbarrier.arrive _, [m]; # exists false" },
    { "forbidden lifetime",
      "m @ mbarrier 1; # cta 0: mbarrier.inval [m]; mbarrier.arrive _, [m]; # exists false" },
    { "forbidden", REMOTE_HAND_OVER("mbarrier.arrive.release.cluster", WAIT(".acquire.cluster", "0")) },
    { "allowed", REMOTE_HAND_OVER("mbarrier.arrive", WAIT(".acquire.cluster", "0")) },
    { "allowed", REMOTE_HAND_OVER("mbarrier.arrive.release.cluster", WAIT("", "0")) },
    /* The fence covers the initialisation, and not the store before it. */
    { "allowed", INIT_THEN_ARRIVE("fence.mbarrier_init.release.cluster; ") },
    { "forbidden", INIT_THEN_ARRIVE("fence.release.cluster; ") },
    { "allowed lifetime", INIT_THEN_ARRIVE("") },
};

#define TWO_COPIES(wait) \
    TILE "# cta 0: cp.async.ca [s], [g], 4; cp.async.commit_group; cp.async.ca [s+4], [g], 4; " wait "; "
#define BULK_LOAD(before, bytes)                                                            \
    TILE "m @ mbarrier 1; # cta 0: " before "mbarrier.arrive.expect_tx _, [m], " bytes "; " \
         "cp.async.bulk [s], [g], 16, [m]; " WAIT("", "0") "ld r0, [s+12]; "
#define BULK_STORE(wait) \
    TILE "# cta 0: cp.async.bulk [g], [s], 16; cp.async.bulk.commit_group; cp.async.bulk.wait_group" wait "; "
#define RESTRICTED(place)                                                                          \
    "x=0; x @ " place "; f=0; " PAIR "st x, 1; fence.release.sync_restrict::shared::cta.cluster; " \
    "st.relaxed.cluster f, 1; " OTHER "L:; ld.relaxed.cluster r8, f; beq r8, 0, L; "               \
    "fence.acquire.sync_restrict::shared::cluster.cluster; ld r0, x; " STALE
#define EDITED_MAP(release, acquire)                                                                 \
    TILE "h[4]=9; f=0; map @ tensormap g; m @ mbarrier 1; "                                          \
         "# cta 0: tensormap.replace.tile.global_address [map], h; " release "st.release.gpu f, 1; " \
         "# cta 1: " SPIN("gpu") acquire                                                             \
        "mbarrier.arrive.expect_tx _, [m], 16; "                                                     \
        "cp.async.bulk.tensor.1d [s], [map, {0}], [m]; " WAIT("", "0") "ld r0, [s]; # exists (P1:r0 != 9)"
#define MAP_RELEASE(scope) "fence.proxy.tensormap::generic.release." scope "; "
#define MAP_ACQUIRE "fence.proxy.tensormap::generic.acquire.gpu [map], 128; "

#define ASYNC_FLAG(fence)                                                        \
    "x=0; f=0; f @ shared cta 1; m @ mbarrier 1, cta 1; " PAIR "st x, 1; " fence \
    "red.async.add f, 1, [m]; " OTHER SPIN("cluster") "ld r0, x; " STALE

static const example copies[] = {
    { "forbidden", ASYNC_FLAG("fence.release.cluster; ") },
    { "allowed", ASYNC_FLAG("") },
    { "forbidden", TWO_COPIES("cp.async.wait_group 0") "ld r0, [s]; # exists (P0:r0 == 0)" },
    { "allowed", TWO_COPIES("cp.async.wait_group 0") "ld r0, [s+4]; # exists (P0:r0 == 0)" },
    { "allowed", TWO_COPIES("cp.async.wait_group 1") "ld r0, [s]; # exists (P0:r0 == 0)" },
    { "forbidden", TWO_COPIES("cp.async.wait_all") "ld r0, [s+4]; # exists (P0:r0 == 0)" },
    { "allowed", TWO_COPIES("cp.async.bulk.wait_group 0") "ld r0, [s]; # exists (P0:r0 == 0)" },
    { "forbidden",
      TILE "m @ mbarrier 1; # cta 0: cp.async.ca [s], [g], 4; cp.async.mbarrier.arrive.noinc [m]; "
           "# cta 0: " WAIT("", "0") "ld r0, [s]; " STALE },
    { "forbidden hangs",
      TILE "m @ mbarrier 1; # cta 0: cp.async.ca [s], [g], 4; cp.async.mbarrier.arrive [m]; "
           "# cta 0: " WAIT("", "0") "ld r0, [s]; " STALE },
    { "forbidden", TILE "m @ mbarrier 1; # cta 0: cp.async.ca [s], [g], 4; cp.async.mbarrier.arrive [m]; "
                        "mbarrier.arrive _, [m]; # cta 0: " WAIT("", "0") "ld r0, [s]; " STALE },
    { "forbidden", BULK_LOAD("", "16") "# exists (P0:r0 != 7)" },
    { "forbidden hangs", BULK_LOAD("", "32") "# exists (P0:r0 != 7)" },
    { "allowed", BULK_LOAD("st [g+12], 8; ", "16") "# exists (P0:r0 == 7)" },
    { "allowed", BULK_LOAD("st [g+12], 8; fence.proxy.async.shared::cta; ", "16") "# exists (P0:r0 == 7)" },
    { "forbidden", BULK_LOAD("st [g+12], 8; fence.proxy.async.global; ", "16") "# exists (P0:r0 == 7)" },
    { "forbidden", BULK_STORE(".read 0") "st [s], 5; # exists (g == 5)" },
    { "allowed", BULK_STORE(" 1") "st [s], 5; # exists (g == 5)" },
    { "allowed", BULK_STORE(".read 0") "ld r0, [g]; # exists (P0:r0 == 7)" },
    { "forbidden", BULK_STORE(" 0") "ld r0, [g]; # exists (P0:r0 == 7)" },
    { "forbidden", "g[4]=7; s[4]=1; s @ shared; # cta 0: cp.reduce.async.bulk.add.u32 [g], [s], 16; "
                   "# cta 1: cp.reduce.async.bulk.add.u32 [g], [s], 16; # exists (g[3] != 9)" },
    { "forbidden",
      TILE "m @ mbarrier 1; " PAIR "cp.async.bulk.multicast::cluster [s], [g], 16, [m], 2; " OTHER
           "mbarrier.arrive.expect_tx _, [m], 16; " WAIT(".acquire.cluster", "0") "ld r0, [s]; " STALE },
    { "forbidden hangs",
      TILE "m @ mbarrier 1; " PAIR "cp.async.bulk.multicast::cluster [s], [g], 16, [m], 1; " OTHER
           "mbarrier.arrive.expect_tx _, [m], 16; " WAIT(".acquire.cluster", "0") "ld r0, [s]; " STALE },
    /* Completion orders the asynchronous store, and not the plain one before it. */
    { "forbidden",
      REMOTE "m @ mbarrier 1, cta 1; " PAIR "st.async [x], 1, [m]; " OTHER
             "mbarrier.arrive.expect_tx _, [m], 4; " WAIT(".acquire.cluster", "0") "ld r0, x; " STALE },
    { "allowed",
      REMOTE "y=0; m @ mbarrier 1, cta 1; " PAIR "st y, 1; red.async.add [x], 1, [m]; " OTHER
             "mbarrier.arrive.expect_tx _, [m], 4; " WAIT(".acquire.cluster", "0") "ld r0, y; " STALE },
    { "forbidden", RESTRICTED("shared cta 0") },
    { "allowed", RESTRICTED("global") },
    { "forbidden", EDITED_MAP(MAP_RELEASE("gpu"), MAP_ACQUIRE) },
    { "allowed", EDITED_MAP(MAP_RELEASE("cta"), MAP_ACQUIRE) },
    { "allowed", EDITED_MAP(MAP_RELEASE("gpu"), "") },
    { "allowed", EDITED_MAP("", MAP_ACQUIRE) },
};

#define LANES(first, second) \
    "x=0; # warp 0,cta 0: st x, 1; " first "; # warp 0,cta 0: " second "; ld r0, x; " STALE
#define SPLIT(order)                                                                      \
    "x=0; " PAIR "st x, 1; barrier.cluster.arrive" order "; barrier.cluster.wait; " OTHER \
    "barrier.cluster.arrive.relaxed; barrier.cluster.wait; ld r0, x; " STALE
#define BRANCHED(barrier) "beq r5, 0, A; " barrier "; goto B; A:; " barrier "; B:; "

static const example barriers[] = {
    { "forbidden", LANES("bar.warp.sync 0xc", "bar.warp.sync 0xc") },
    { "forbidden hangs", LANES("bar.warp.sync 3", "bar.warp.sync 7") },
    { "allowed", LANES("bar.warp.sync 1", "bar.warp.sync 2") },
    { "forbidden hangs barrier", LANES("bar.warp.sync 2", "bar.warp.sync 1") },
    { "forbidden", "x=0; # cta 0: st x, 1; bar.arrive 1, 64; # cta 0: bar.sync 1, 64; ld r0, x; " STALE },
    { "allowed", "x=0; # cta 0: st x, 1; bar.sync 1, 32; # cta 0: bar.sync 1, 32; ld r0, x; " STALE },
    { "forbidden", "x=0; # cta 0: st x, 1; bar.sync 1, 96; # cta 0: bar.sync 1, 96; ld r0, x; " STALE },
    { "forbidden hangs",
      "x=0; # cta 0: entry; st x, 1; bar.sync 1, 96; # cta 0: entry; bar.sync 1, 96; ld r0, x; " STALE },
    { "forbidden", "# cta 0: exit; bar.sync 0; # cta 0: bar.sync 0; # exists false" },
    { "forbidden hangs",
      "# cta 0: entry; exit; bar.sync 1, 64; # cta 0: entry; bar.sync 1, 64; # exists false" },
    { "forbidden barrier", "P1:r5=1; # warp 0,cta 0: " BRANCHED("bar.sync 0") "# warp 0,cta 0: " BRANCHED(
                               "bar.sync 0") "# exists false" },
    { "forbidden", "P1:r5=1; # warp 0,cta 0: " BRANCHED("barrier.sync 0") "# warp 0,cta 0: " BRANCHED(
                       "barrier.sync 0") "# exists false" },
    { "forbidden", SPLIT("") },
    { "allowed", SPLIT(".relaxed") },
    { "forbidden lifetime", REMOTE PAIR "entry; st x, 1; " OTHER "entry; # exists false" },
    { "forbidden",
      REMOTE PAIR "entry; barrier.cluster.arrive.relaxed; barrier.cluster.wait; st x, 1; " OTHER
                  "entry; barrier.cluster.arrive.relaxed; barrier.cluster.wait; # exists false" },
    { "forbidden lifetime", REMOTE PAIR "ld r0, x; " OTHER "exit; # exists false" },
    { "forbidden",
      REMOTE PAIR "ld r0, x; bar.cluster.sync; " OTHER "bar.cluster.sync; exit; # exists false" },
    { "forbidden lifetime", BULK_STORE(" 1") "exit; # exists false" },
    { "forbidden", BULK_STORE(".read 0") "exit; # exists false" },
};

#define SECTION "lock.gpu m; unlock.gpu m; "
#define GRID_BARRIER "red.release.gpu.add f, 1; L:; ld.acquire.gpu r0, f; bne r0, 2, L; "

static void test_progress(void)
{
    static const struct {
        bool under_launch, under_lockstep;
        const char *brief;
    } waits[] = {
        { true, false, "# warp 0,cta 0: " SECTION "# warp 0,cta 0: " SECTION "# exists false" },
        { true, true, "# cta 0: " SECTION "# cta 1: " SECTION "# exists false" },
        { false, true, "# cta 0: " GRID_BARRIER "# cta 1: " GRID_BARRIER "# exists false" },
        { true, true, PAIR GRID_BARRIER OTHER GRID_BARRIER "# exists false" },
        { true, true, "# warp 0,cta 0: bar.warp.sync; # warp 0,cta 0: bar.warp.sync; # exists false" },
    };
    for (size_t i = 0; i < SW_COUNT(waits); i++) {
        EXPECT(terminates(waits[i].brief, SW_PROGRESS_RESIDENT));
        EXPECT_INT(terminates(waits[i].brief, SW_PROGRESS_LAUNCH), waits[i].under_launch);
        EXPECT_INT(terminates(waits[i].brief, SW_PROGRESS_LOCKSTEP), waits[i].under_lockstep);
    }
}

static void test_assumptions(void)
{
    static const example examples[] = {
        { "lifetime", REMOTE PAIR "st x, 1; " OTHER "ld r0, x; # exists false" },
        { "none", REMOTE PAIR "st x, 1; " OTHER "entry; exit; # exists false" },
        { "barrier", LANES("bar.warp.sync 7", "bar.warp.sync 7") },
        { "none", LANES("bar.warp.sync 3", "bar.warp.sync 3") },
        { "barrier", "# cta 0: bar.sync 1, 96; # cta 0: bar.sync 1, 96; # exists false" },
        { "size", "g=0; s=0; s @ shared; # cta 0: cp.async.bulk [g], [s], 64; # exists false" },
        { "none", BULK_STORE(" 0") "# exists false" },
    };
    expect_assumptions(examples, SW_COUNT(examples));
}

int main(void)
{
    expect_answers(memory, SW_COUNT(memory));
    expect_answers(mbarriers, SW_COUNT(mbarriers));
    expect_answers(copies, SW_COUNT(copies));
    expect_answers(barriers, SW_COUNT(barriers));
    test_progress();
    test_assumptions();
    sw_arena_close(&arena);
    return sw_expect_status();
}
