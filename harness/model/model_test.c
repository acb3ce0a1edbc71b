/* Rows of a test and its answer, model-labelled from the specifications. */

#include "model/testing.h"

/* The words of an answer, in this order: allowed, forbidden or undecided; then those of racy, hangs, never,
 * unknown (termination), barrier, weak-waits, separate, undefined and incomplete that apply. */
typedef struct {
    const char *model, *answer, *brief;
} row;

#define STALE "# exists (P1:r0 == 1 /\\ P1:r1 == 0)"
#define BOTH_0 "# exists (P0:r0 == 0 /\\ P1:r0 == 0)"
#define BOTH_1 "# exists (P0:r0 == 1 /\\ P1:r0 == 1)"
#define ANY "# exists (0 == 0)"
#define PUBLISH "# cta 0: st.relaxed.sys d, 1; st.release.gpu f, 1 "
#define CONSUME "ld.acquire.gpu r0, f; ld.relaxed.sys r1, d "
#define COPY_BACK "# cta 1: ld.relaxed.gpu r0, y; st.relaxed.gpu x, r0 "
#define READ_X "# cta 0: ld.relaxed.gpu r0, x; "

#define LONE_ADD(block) "# cta " block ": red.cta.add x, 1 "
#define NARROW_HEAD                                                                          \
    "# cta 0: st.relaxed.sys d, 1; fence.release.gpu; st.relaxed.cta f, 1 # cta 1: " CONSUME \
    "# cta 0: red.relaxed.gpu.add f, 2 # exists (P1:r0 == 3 /\\ P1:r1 == 0)"

static const row orders[] = {
    { "ptx", "forbidden", PUBLISH "# cta 1: " CONSUME STALE },
    { "ptx", "allowed racy", PUBLISH "# cta 1,gpu 1: " CONSUME STALE },
    { "ptx", "allowed racy", PUBLISH "# host: " CONSUME STALE },
    { "ptx", "allowed racy", PUBLISH "# cta 1: ld.acquire.cta r0, f; ld.relaxed.sys r1, d " STALE },
    /* One-sided fences. */
    { "ptx", "forbidden",
      "# cta 0: st.volatile d, 1; fence.release.gpu; st.volatile f, 1 "
      "# cta 1: ld.volatile r0, f; fence.acquire.gpu; ld.volatile r1, d " STALE },
    { "ptx", "allowed", PUBLISH "# cta 1: ld.volatile r0, f; fence.release.gpu; ld.volatile r1, d " STALE },
    { "ptx", "allowed",
      "# cta 0: st.volatile d, 1; fence.acquire.gpu; st.volatile f, 1 # cta 1: " CONSUME STALE },
    { "cxx", "allowed racy undefined",
      PUBLISH "# cta 1: ld.volatile r0, f; fence.sc.gpu; ld.relaxed.sys r1, d " STALE },
    /* 8.11.1 */
    { "ptx", "allowed",
      PUBLISH "# cta 1: red.relaxed.gpu.add f, 1; fence.acquire.gpu; ld.relaxed.sys r1, d "
              "# exists (f == 2 /\\ P1:r1 == 0)" },
    { "ptx", "forbidden",
      PUBLISH "# cta 1: atom.relaxed.gpu.add r0, f, 1; fence.acquire.gpu; ld.relaxed.sys r1, d "
              "# exists (f == 2 /\\ P1:r1 == 0)" },
    /* A later store continues a release pattern in PTX, and no longer does in C++. */
    { "ptx", "forbidden",
      "# cta 0: st.relaxed.sys d, 1; st.release.gpu f, 2; st.relaxed.gpu f, 1 # cta 1: " CONSUME STALE },
    { "cxx", "allowed",
      "# cta 0: st.relaxed.sys d, 1; st.release.gpu f, 2; st.relaxed.gpu f, 1 # cta 1: " CONSUME STALE },
    /* A release sequence through two atomics. */
    { "cxx", "forbidden",
      PUBLISH "# cta 1: " CONSUME "# cta 2: red.relaxed.gpu.add f, 2 # cta 3: red.relaxed.gpu.add f, 4 "
              "# exists (P1:r0 == 7 /\\ P1:r1 == 0)" },
    { "ptx", "forbidden",
      PUBLISH "# cta 1: " CONSUME "# cta 2: red.relaxed.gpu.add f, 2 # cta 3: red.relaxed.gpu.add f, 4 "
              "# exists (P1:r0 == 7 /\\ P1:r1 == 0)" },
    /* In C++ the write that heads the sequence must include the reader too. */
    { "ptx", "forbidden racy", NARROW_HEAD },
    { "cxx", "allowed racy undefined", NARROW_HEAD },
    /* 8.10.3 */
    { "ptx", "allowed racy",
      LONE_ADD("0") LONE_ADD("1") LONE_ADD("2") LONE_ADD("3") LONE_ADD("4")
          LONE_ADD("5") "# exists (x == 1)" },
    { "ptx", "forbidden", "# cta 0: atom.sys.inc r0, x, 9 # cta 1: atom.sys.inc r0, x, 9 # exists (x == 1)" },
    { "ptx", "allowed racy",
      "# cta 0: atom.cta.inc r0, x, 9 # cta 1: atom.gpu.inc r0, x, 9 # exists (x == 1)" },
    /* To observe an atomic orders its write, and not its read. */
    { "ptx", "allowed racy",
      "# cta 0: atom.gpu.exch r0, x, 2 # cta 1: ld.relaxed.gpu r0, x; st.weak x, 1 # exists (P0:r0 == 1 /\\ "
      "P1:r0 == 2)" },
    /* Writes that race are both last, whatever a reader saw. */
    { "ptx", "allowed racy",
      "# cta 0: st.weak x, 1 # cta 1: ld.weak r0, x; st.weak x, 2 # exists (P1:r0 == 1 /\\ x == 1)" },
    { "ptx", "forbidden",
      "# cta 0: st.volatile x, 1 # cta 1: ld.volatile r0, x; st.volatile x, 2 # exists (P1:r0 == 1 /\\ x == "
      "1)" },
    { "cxx", "forbidden",
      "# cta 0: st.relaxed.gpu x, 1; fence.sc.gpu; ld.relaxed.gpu r0, y "
      "# cta 1: st.relaxed.gpu y, 1; fence.sc.gpu; ld.relaxed.gpu r0, x " BOTH_0 },
    { "cxx", "allowed",
      "# cta 0: st.relaxed.gpu x, 1; fence.sc.gpu; ld.relaxed.gpu r0, y "
      "# cta 1: st.relaxed.gpu y, 1; fence.sc.cta; ld.relaxed.gpu r0, x " BOTH_0 },
    { "sc", "forbidden",
      "# cta 0: st.weak x, 1; ld.weak r0, y # cta 1: st.weak y, 1; ld.weak r0, x " BOTH_0 },
    /* A weak read races unless a branch, a wait or the filter keeps it behind the flag. */
    { "cxx", "forbidden racy undefined",
      "# cta 0: st.weak d, 1; st.release.gpu f, 1 # cta 1: ld.acquire.gpu r0, f; ld.weak r1, d " STALE },
    { "cxx", "forbidden",
      "# cta 0: st.weak d, 1; st.release.gpu f, 1 # cta 1: ld.acquire.gpu r0, f; beq r0, 0, L; ld.weak r1, "
      "d; L: " STALE },
    { "cxx", "forbidden",
      "# cta 0: st.weak d, 1; st.release.gpu f, 1 # cta 1: ld.acquire.gpu r0, f; ld.weak r1, d "
      "# filter (P1:r0 == 1) exists (P1:r1 == 0)" },
    { "ptx", "allowed", "x=255; # cta 0: atom.add.b64 r0, x, 4294967296 # exists (x == 4294967551)" },
    { "ptx", "allowed", "# cta 0: mov r1, 257; st.weak.b8 x, r1; ld.weak.b8 r0, x # exists (P0:r0 == 1)" },
};

static const row thin_air[] = {
    /* A loop that changes memory in each round still ends only on the value that it waits for. */
    { "ptx", "forbidden hangs never weak-waits",
      "# cta 0: atom.relaxed.gpu.cas r0, x, 1, 1 # cta 1: L:; st y, 0; ld r0, x; bne r0, 1, L; "
      "st.relaxed.gpu x, 1 # exists (P0:r0 == 1)" },
    { "ptx", "allowed", READ_X "st.relaxed.gpu y, 1 " COPY_BACK BOTH_1 },
    { "cxx", "allowed", READ_X "st.relaxed.gpu y, 1 " COPY_BACK BOTH_1 },
    { "ptx", "forbidden", READ_X "st.relaxed.gpu y, r0 " COPY_BACK BOTH_1 },
    { "cxx", "forbidden", READ_X "st.relaxed.gpu y, r0 " COPY_BACK BOTH_1 },
    { "ptx", "forbidden", READ_X "beq r0, 0, L; st.relaxed.gpu y, 1; L: " COPY_BACK BOTH_1 },
    { "ptx", "forbidden", READ_X "add r1, r0, 5; beq r1, 12, L; st.relaxed.gpu y, 1; L: " COPY_BACK BOTH_1 },
    { "ptx", "forbidden", READ_X "st.weak z, r0; ld.weak r1, z; st.relaxed.gpu y, r1 " COPY_BACK BOTH_1 },
    { "ptx", "forbidden", READ_X "atom.relaxed.gpu.cas r1, y, 0, r0 " COPY_BACK BOTH_1 },
    /* Fake dependencies. */
    { "ptx", "allowed", READ_X "xor r1, r0, r0; add r1, r1, 1; st.relaxed.gpu y, r1 " COPY_BACK BOTH_1 },
    { "ptx", "allowed", READ_X "mul r1, r0, 0; add r1, r1, 1; st.relaxed.gpu y, r1 " COPY_BACK BOTH_1 },
    { "ptx", "allowed", READ_X "add r1, r0, 1; sub r1, r1, r0; st.relaxed.gpu y, r1 " COPY_BACK BOTH_1 },
    { "ptx", "allowed", READ_X "beq r0, 0, L; L:; st.relaxed.gpu y, 1 " COPY_BACK BOTH_1 },
    { "ptx", "allowed", READ_X "beq r0, 0, L; st.weak z, 1; L:; st.relaxed.gpu y, 1 " COPY_BACK BOTH_1 },
    { "ptx", "allowed",
      READ_X "beq r0, 1, L; st.relaxed.gpu y, 1; goto M; L:; st.relaxed.gpu y, r0; M: " COPY_BACK BOTH_1 },
    { "ptx", "forbidden",
      READ_X "beq r0, 1, L; st.relaxed.gpu y, 2; goto M; L:; st.relaxed.gpu y, 1; M: " COPY_BACK BOTH_1 },
    { "ptx", "allowed", "# cta 0: atom.relaxed.gpu.exch r0, x, 5; st.relaxed.gpu y, 1 " COPY_BACK BOTH_1 },
    /* Getting past a wait is a dependency, even another thread's wait. */
    { "ptx", "forbidden hangs never",
      "# cta 0: L:; ld.relaxed.gpu r0, x; beq r0, 0, L; st.relaxed.gpu y, 1 " COPY_BACK ANY },
    { "ptx", "forbidden hangs never barrier",
      "# cta 0: L:; ld.relaxed.gpu r0, x; beq r0, 0, L; bar.cta.sync 0 " COPY_BACK
      "# cta 0: bar.cta.sync 0; st.relaxed.gpu y, 1 " ANY },
    { "ptx", "forbidden hangs never",
      "# cta 0: sem.acquire.relaxed.gpu a; sem.release.relaxed.gpu b "
      "# cta 1: sem.acquire.relaxed.gpu b; sem.release.relaxed.gpu a " ANY },
};

#define COUNT "ld.weak r1, c; add r1, r1, 1; st.weak c, r1; "
#define LOCKED(scope) "lock." scope " m; " COUNT "unlock." scope " m "
#define EXCHANGE_LOCK "L:; atom.acquire.gpu.exch r0, m, 1; bne r0, 0, L; " COUNT "st.release.gpu m, 0 "
#define NARROW_LOCK "L:; atom.acquire.cta.exch r0, m, 1; bne r0, 0, L; " COUNT "st.release.cta m, 0 "
#define CAS_LOCK "L:; atom.acquire.gpu.cas r0, m, 0, 1; bne r0, 0, L; " COUNT "st.release.gpu m, 0 "
#define CAS_ADD                                                                                             \
    "ld.relaxed.gpu r0, c; L:; add r1, r0, 1; atom.gpu.cas r2, c, r0, r1; beq r2, r0, M; mov r0, r2; goto " \
    "L; M: "
#define ADD_TIMES(n) "L:; red.relaxed.gpu.add c, 1; add r0, r0, 1; bne r0, " n ", L "

static const row waits[] = {
    { "ptx", "forbidden",
      "# cta 0: " LOCKED("gpu") "# cta 1: " LOCKED("gpu") "# cta 2: " LOCKED("gpu") "# forall (c == 3)" },
    { "ptx", "allowed racy weak-waits",
      "# cta 0: " LOCKED("cta") "# cta 1: " LOCKED("cta") "# forall (c == 2)" },
    { "ptx", "allowed hangs",
      "# cta 0: lock.gpu a; lock.gpu b; unlock.gpu b; unlock.gpu a "
      "# cta 1: lock.gpu b; lock.gpu a; unlock.gpu a; unlock.gpu b " ANY },
    { "ptx", "forbidden hangs never",
      "# cta 0: sem.release.gpu s # cta 1: sem.acquire.gpu s # cta 2: sem.acquire.gpu s " ANY },
    { "ptx", "forbidden", "s=2; # cta 0: sem.acquire.gpu s # cta 1: sem.acquire.gpu s # forall (s == 0)" },
    { "ptx", "forbidden",
      "# cta 0: " EXCHANGE_LOCK "# cta 1: " EXCHANGE_LOCK "# cta 2: " EXCHANGE_LOCK "# forall (c == 3)" },
    { "cxx", "forbidden",
      "# cta 0: " CAS_LOCK "# cta 1: " CAS_LOCK "# cta 2: " CAS_LOCK "# forall (c == 3)" },
    { "ptx", "forbidden", "# cta 0: " CAS_ADD "# cta 1: " CAS_ADD "# cta 2: " CAS_ADD "# forall (c == 3)" },
    { "ptx", "forbidden", "# cta 0: " ADD_TIMES("4") "# cta 1: " ADD_TIMES("4") "# forall (c == 8)" },
    { "ptx", "forbidden", "# cta 0: " ADD_TIMES("100") "# cta 1: " ADD_TIMES("100") "# forall (c == 200)" },
    { "ptx", "forbidden hangs never", "# cta 0: L:; goto L " ANY },
    { "ptx", "allowed racy hangs weak-waits",
      "# cta 0: " NARROW_LOCK "# cta 1: " NARROW_LOCK "# forall (c == 2)" },
    /* Only a failed round has the race. */
    { "ptx", "forbidden racy",
      "# cta 0: st.weak d, 1; st.release.gpu f, 1 # cta 1: L:; ld.acquire.gpu r0, f; ld.weak r1, d; beq r0, "
      "0, L " STALE },
    { "ptx", "allowed racy weak-waits",
      "# cta 0: st.weak f, 1 # cta 1: L:; ld.weak r0, f; beq r0, 0, L " ANY },
    { "ptx", "allowed racy weak-waits",
      "# cta 0: st.weak s, 0; sem.release.gpu s # cta 1: sem.acquire.gpu s " ANY },
    /* A loop that keeps storing. Only a second round can follow P1's store. */
    { "ptx", "allowed racy incomplete",
      "# cta 0: L:; st.weak d, 1; st.release.gpu b, 1; ld.relaxed.gpu r0, f; beq r0, 0, L "
      "# cta 1: L:; ld.acquire.gpu r0, b; beq r0, 0, L; st.weak d, 2; ld.weak r1, d; st.relaxed.gpu f, 1 # "
      "exists (P1:r1 == 1)" },
    { "ptx", "forbidden",
      PUBLISH
      "# cta 1: L:; st.relaxed.gpu beat, 1; ld.acquire.gpu r0, f; beq r0, 0, L; ld.weak r1, d " STALE },
    { "ptx", "allowed",
      "# cta 0: L:; st.relaxed.gpu x, 1; st.relaxed.gpu x, 2; ld.relaxed.gpu r0, y; beq r0, 0, L "
      "# cta 1: L:; ld.relaxed.gpu r0, x; beq r0, 0, L; st.relaxed.gpu y, 1 " ANY },
    { "ptx", "allowed hangs",
      "# cta 0: L:; atom.relaxed.gpu.exch r0, x, 1; beq r0, 0, L # cta 1: L:; atom.relaxed.gpu.exch r0, x, "
      "0; beq r0, 1, L " ANY },
    { "ptx", "allowed unknown incomplete",
      "# cta 0: st.volatile f, 1 # cta 1: L:; red.sys.add n, 1; ld.volatile r0, f; beq r0, 0, L " ANY },
    /* Each location shows that another thread ends. */
    { "ptx", "allowed",
      "# cta 0: L:; atom.gpu.exch r0, x, 1; beq r0, 1, L # cta 1: L:; atom.gpu.exch r0, y, 0; beq r0, 0, L "
      "# cta 2: L:; st.relaxed.gpu y, 1; ld.relaxed.gpu r0, x; beq r0, 0, L " ANY },
    /* This ends if threads take turns, but P0 may go on reading its own weak store. */
    { "ptx", "allowed racy unknown weak-waits incomplete",
      "# cta 0: st.weak x, 1; L:; st.weak y, 1; st.weak y, 2; ld.weak r0, x; beq r0, 1, L "
      "# cta 1: L:; ld.weak r0, x; bne r0, 1, L; st.weak x, 2 " ANY },
    /* A count of the rounds has no end of values, unless nobody looks at it. */
    { "ptx", "undecided incomplete",
      "# cta 0: st.volatile f, 1 # cta 1: L:; add r1, r1, 1; ld.volatile r0, f; beq r0, 0, L # exists (P1:r1 "
      "== 1000)" },
    { "ptx", "forbidden",
      "# cta 0: st.volatile f, 1 # cta 1: L:; add r1, r1, 1; ld.volatile r0, f; beq r0, 0, L # exists (P1:r0 "
      "== 0)" },
    { "ptx", "allowed",
      "# cta 0: st.volatile f, 1 # cta 1: L:; add r1, r1, 1; beq r1, 40, M; ld.volatile r0, f; beq r0, 0, L; "
      "M: "
      "# exists (P1:r1 == 40)" },
};

#define WRITE_MEET(barrier) ": st.weak d, 1; " barrier " "
#define MEET_READ(barrier) ": " barrier "; ld.weak r0, d # exists (P1:r0 == 0)"

static const row barriers[] = {
    { "ptx", "forbidden", "# cta 0" WRITE_MEET("bar.cta.arrive 0") "# cta 0" MEET_READ("bar.cta.sync 0") },
    { "ptx", "allowed racy", "# cta 0" WRITE_MEET("bar.cta.sync 0") "# cta 0" MEET_READ("bar.cta.arrive 0") },
    { "ptx", "allowed racy", "# cta 0" WRITE_MEET("bar.warp.sync") "# cta 0" MEET_READ("bar.warp.sync") },
    { "cxx", "forbidden",
      "# warp 0,cta 0" WRITE_MEET("bar.warp.sync") "# warp 0,cta 0" MEET_READ("bar.warp.sync") },
    { "ptx", "allowed racy",
      "# cta 0" WRITE_MEET("bar.cluster.sync") "# cta 1" MEET_READ("bar.cluster.sync") },
    { "ptx", "forbidden",
      "# cta 0,cluster 0" WRITE_MEET("bar.cluster.sync") "# cta 1,cluster 0" MEET_READ("bar.cluster.sync") },
    /* Reuse: the second meeting is not the first. */
    { "ptx", "allowed racy",
      "# cta 0: bar.cta.sync 0; st.weak d, 1; bar.cta.sync 0 # cta 0: bar.cta.sync 0; ld.weak r0, d; "
      "bar.cta.sync 0 "
      "# exists (P1:r0 == 0)" },
    { "ptx", "forbidden hangs never barrier",
      "# cta 0: bar.cta.sync 0; bar.cta.sync 0 # cta 0: bar.cta.sync 0 " ANY },
    { "ptx", "allowed hangs barrier",
      "# cta 0: st.volatile f, 1; bar.cta.sync 0 # cta 0: ld.volatile r0, f; beq r0, 0, L; bar.cta.sync 0; "
      "L: " ANY },
    { "ptx", "forbidden",
      "n=3; # cta 0" WRITE_MEET("bar.cta.sync 3") "# cta 0" MEET_READ("ld.weak r1, n; bar.cta.sync r1") },
    { "ptx", "allowed racy",
      "n=2; # cta 0" WRITE_MEET("bar.cta.sync 3") "# cta 0" MEET_READ("ld.weak r1, n; bar.cta.sync r1") },
};

#define ALIASES "x=0; y @ generic aliases x; c @ constant aliases x; "
#define OUT "t @ shared; # cta 0: st.weak t, 1; "
#define GROUP "cp.async.bulk g, t; cp.async.bulk.commit_group; "
#define IN "g=1; t @ shared; m @ shared; # cta 0: "

static const row copies[] = {
    { "ptx", "forbidden separate", "d @ shared; f @ shared; " PUBLISH "# cta 1: " CONSUME STALE },
    { "ptx", "forbidden", "d @ shared; f @ shared; " PUBLISH "# cta 0: " CONSUME STALE },
    { "ptx", "allowed racy separate",
      "m @ local; # cta 0: " LOCKED("sys") "# cta 0: " LOCKED("sys") "# forall (c == 2)" },
    { "ptx", "allowed",
      "x @ local; # cta 0: st.weak x, 1; ld.weak r0, x # cta 1: st.weak x, 1; ld.weak r0, x " BOTH_1 },
    { "ptx", "forbidden",
      "d @ shared; f @ shared; " PUBLISH "# cta 0: " CONSUME
      "# cta 1: st.relaxed.sys d, 1; st.release.gpu f, 1 # cta 1: " CONSUME STALE },
    /* A proxy fence counts only in the block of the access, and in its turn. */
    { "ptx", "forbidden racy",
      ALIASES "# cta 0: st.weak x, 1; st.release.gpu f, 1 # cta 1: ld.acquire.gpu r0, f; "
              "fence.proxy.constant; cold.weak r1, c " STALE },
    { "ptx", "allowed racy",
      ALIASES "# cta 0: st.weak x, 1; fence.proxy.constant; st.release.gpu f, 1 # cta 1: ld.acquire.gpu r0, "
              "f; cold.weak r1, c " STALE },
    { "ptx", "forbidden",
      ALIASES "# cta 0: st.weak y, 1; fence.proxy.alias; fence.proxy.constant; cold.weak r0, c # exists "
              "(P0:r0 == 0)" },
    { "ptx", "allowed racy",
      ALIASES "# cta 0: st.weak y, 1; fence.proxy.constant; fence.proxy.alias; cold.weak r0, c # exists "
              "(P0:r0 == 0)" },
    /* The async proxy. A copy that nobody waits for is complete at the end. */
    { "ptx", "allowed racy", OUT "cp.async.bulk g, t # exists (g == 0)" },
    { "ptx", "forbidden", OUT "fence.proxy.async; cp.async.bulk g, t # exists (g == 0)" },
    { "ptx", "allowed racy", OUT "fence.proxy.async; " GROUP "st.weak t, 2 # exists (g == 2)" },
    { "ptx", "forbidden",
      OUT "fence.proxy.async; " GROUP "cp.async.bulk.wait_group.read 0; st.weak t, 2 # exists (g == 2)" },
    { "ptx", "allowed racy",
      OUT "fence.proxy.async; " GROUP
          "cp.async.bulk.wait_group.read 0; ld.weak r0, g # exists (P0:r0 == 0)" },
    { "ptx", "forbidden",
      OUT "fence.proxy.async; " GROUP "cp.async.bulk.wait_group 0; ld.weak r0, g # exists (P0:r0 == 0)" },
    { "ptx", "allowed racy",
      OUT "fence.proxy.async; " GROUP "cp.async.bulk.wait_group 1; ld.weak r0, g # exists (P0:r0 == 0)" },
    { "ptx", "forbidden",
      IN "cp.async.bulk t, g, m # cta 0: mbarrier.wait m; ld.weak r0, t # exists (P1:r0 == 0)" },
    { "ptx", "allowed racy",
      IN
      "st.weak d, 1; cp.async.bulk t, g, m # cta 0: mbarrier.wait m; ld.weak r0, d # exists (P1:r0 == 0)" },
    { "ptx", "forbidden hangs never barrier", IN "mbarrier.wait m; cp.async.bulk t, g, m " ANY },
};

static void describe(const sw_allowed *allowed, sw_text *out)
{
    const struct {
        bool applies;
        const char *word;
    } words[] = { { allowed->target_allowed, "allowed" },
                  { allowed->target_unknown, "undecided" },
                  { !allowed->target_allowed && !allowed->target_unknown, "forbidden" },
                  { allowed->racy, " racy" },
                  { allowed->hang != NULL, " hangs" },
                  { !allowed->can_end, " never" },
                  { !allowed->hang && !allowed->terminates, " unknown" },
                  { allowed->barrier_can_hang, " barrier" },
                  { !allowed->strong_waits, " weak-waits" },
                  { allowed->separate != NULL, " separate" },
                  { allowed->undefined != NULL, " undefined" },
                  { allowed->incomplete != NULL, " incomplete" } };
    for (size_t i = 0; i < SW_COUNT(words); i++)
        sw_text_put(out, words[i].applies ? words[i].word : "");
}

static void check_rows(const row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sw_arena arena = { 0 };
        sw_text answer = { 0 };
        sw_allowed allowed = allowed_by(&arena, rows[i].model, parse_brief(&arena, rows[i].brief));
        describe(&allowed, &answer);
        if (!EXPECT_STRING(answer.data, rows[i].answer))
            fprintf(stderr, "  under %s: %s\n", rows[i].model, rows[i].brief);
        sw_text_close(&answer);
        sw_arena_close(&arena);
    }
}

static void check_tearing(void)
{
    static const struct {
        const char *brief, *lacks;
    } rows[] = {
        { "# cta 0: atom.sys.add r0, x, 1 # host: st.relaxed.sys x, 5 " ANY, "native host atomics" },
        { "x @ managed; # cta 0: red.sys.add x, 1 # host: red.sys.add x, 1 " ANY,
          "concurrent managed access" },
        { "# cta 0: lock.sys m; unlock.sys m # host: lock.sys m; unlock.sys m " ANY, "native host atomics" },
        { "# cta 0: sem.release.sys s # cta 1: sem.release.sys s # host: sem.acquire.sys s " ANY,
          "native host atomics" },
        { "# cta 0: sem.release.sys s # host: sem.acquire.sys s " ANY, NULL },
        { "# host: sem.release.sys s # cta 0: sem.acquire.sys s " ANY, NULL },
        { "# cta 0: atom.sys.add r0, x, 1 # host: ld.relaxed.sys r0, x " ANY, NULL },
        { "# cta 0: st.relaxed.sys x, 5 # host: atom.sys.add r0, x, 1 " ANY, NULL },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_diag diag = { 0 };
        sw_allowed allowed;
        const sw_test *test = parse_brief(&arena, rows[i].brief);
        EXPECT(!allowed_by(&arena, "ptx", test).undefined);
        EXPECT_INT(sw_model_check(&arena, model_named("ptx"), test,
                                  (sw_machine){ true, true, SW_PROGRESS_RESIDENT }, &allowed, &diag),
                   SW_OK);
        if (rows[i].lacks)
            EXPECT_CONTAINS(allowed.undefined, rows[i].lacks);
        else
            EXPECT(!allowed.undefined);
        sw_arena_close(&arena);
    }
}

static void check_refusal(const char *model, const char *brief, sw_status status, const char *message)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_allowed allowed;
    EXPECT_INT(sw_model_check(&arena, model_named(model), parse_brief(&arena, brief), (sw_machine){ 0 },
                              &allowed, &diag),
               status);
    EXPECT_CONTAINS(diag.message, message);
    sw_arena_close(&arena);
}

static void check_refusals(void)
{
    check_refusal("cxx", OUT "fence.proxy.async " ANY, SW_ERR_UNSUPPORTED, "C++ has no proxies");
    check_refusal("cxx", OUT "cp.async.bulk g, t " ANY, SW_ERR_UNSUPPORTED, "C++ has no bulk copies");
    check_refusal("cxx", "x=0; y @ generic aliases x; # cta 0: st.weak y, 1 " ANY, SW_ERR_UNSUPPORTED,
                  "no aliases");

    sw_text brief = { 0 };
    for (int i = 0; i < 130; i++)
        sw_text_format(&brief, "%sst.weak x%d, 1;", i % 65 ? "" : "# cta 0:", i % 8);
    sw_text_put(&brief, ANY);
    check_refusal("ptx", brief.data, SW_ERR_LIMIT, "the model's limit is 128");
    sw_text_close(&brief);
}

int main(void)
{
    check_rows(orders, SW_COUNT(orders));
    check_rows(thin_air, SW_COUNT(thin_air));
    check_rows(waits, SW_COUNT(waits));
    check_rows(barriers, SW_COUNT(barriers));
    check_rows(copies, SW_COUNT(copies));
    check_tearing();
    check_refusals();
    return sw_expect_status();
}
