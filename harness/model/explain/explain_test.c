/* Each way in which a link can be missing, and the words that name it. */

#include "model/explain/explain.h"
#include "model/testing.h"

#define WAIT(parity) "W:; mbarrier.try_wait.parity r9, [m], " parity "; @!r9 bra W; "
#define STALE "# exists (P1:r0 == 0)"
#define TILE "g[4]=7; s[4]=0; s @ shared; m @ mbarrier 1; "
#define KERNELS(calls) "x=0; # cta 0,grid a: st x, 1; # cta 0,grid b: ld r0, x; # host: " calls "; " STALE
#define MEET(add, other) "st " other ", 1; " add " n, 1; L:; ld.acquire.cta r1, n; blt r1, 2, L; "
#define MAP(release, acquire)                                                                                \
    TILE "h[4]=9; map @ tensormap g; f=0; # cta 0: tensormap.replace.tile.global_address [map], h; " release \
         "st.release.gpu f, 1; # cta 1: L:; ld.acquire.gpu r8, f; beq r8, 0, L; " acquire                    \
         "mbarrier.arrive.expect_tx _, [m], 16; cp.async.bulk.tensor.1d [s], [map, {0}], [m]; " WAIT(        \
             "0") "ld r0, [s]; # exists (P1:r0 != 9)"

static const struct {
    const char *words, *brief;
} rows[] = {
    /* A barrier at too narrow a scope has the shape of store buffering, and needs no fence.sc. */
    { "release has block scope",
      "a=0; b=0; n=0; # cta 0: " MEET("red.release.cta.add", "a") "ld r0, b; # cta 1: " MEET(
          "red.release.cta.add", "b") "ld r0, a; # exists (P0:r0 == 0 /\\ P1:r0 == 0)" },
    { "no commit_group has put",
      TILE "# cta 0: cp.async.ca [s], [g], 4; cp.async.wait_group 0; ld r0, [s]; # exists (P0:r0 == 0)" },
    { "the other kind of group", TILE "# cta 0: cp.async.ca [s], [g], 4; cp.async.commit_group; "
                                      "cp.async.bulk.wait_group 0; ld r0, [s]; # exists (P0:r0 == 0)" },
    { "only for its own thread", TILE "# cta 0: cp.async.ca [s], [g], 4; bar.sync 0; cp.async.wait_all; # "
                                      "cta 0: bar.sync 0; ld r0, [s]; " STALE },
    { "nothing waits for",
      TILE "# cta 0: cp.async.ca [s], [g], 4; bar.sync 0; # cta 0: bar.sync 0; ld r0, [s]; " STALE },
    { "a wait that fails acquires nothing", "m @ mbarrier 1; # cta 0: st x, 1; mbarrier.arrive _, [m]; # cta "
                                            "0: mbarrier.try_wait.parity r9, [m], 0; ld r0, x; " STALE },
    { "expects too few arrivals", "m @ mbarrier 1; # cta 0: st x, 1; mbarrier.arrive _, [m]; # cta 0: " WAIT(
                                      "0") "ld r0, x; # cta 0: mbarrier.arrive _, [m]; " STALE },
    { "the parity must alternate",
      "m @ mbarrier 1; # cta 0: mbarrier.arrive _, [m]; st x, 1; mbarrier.arrive _, [m]; # cta 0: " WAIT(
          "0") "V:; mbarrier.try_wait.parity r8, [m], 0; @!r8 bra V; ld r0, x; " STALE },
    { "the phase does not wait for it",
      TILE "# cta 0: mbarrier.arrive _, [m]; cp.async.bulk [s], [g], 16, [m]; # cta 0: " WAIT(
          "0") "ld r0, [s]; " STALE },
    { "told to expect 32 bytes, and gets 16",
      TILE "# cta 0: mbarrier.arrive.expect_tx _, [m], 32; cp.async.bulk [s], [g], 16, [m]; # cta 0: " WAIT(
          "0") "ld r0, [s]; " STALE },
    { "is for another state space",
      TILE "# cta 0: st [g], 8; fence.proxy.async.shared::cta; mbarrier.arrive.expect_tx _, [m], 16; "
           "cp.async.bulk [s], [g], 16, [m]; # cta 0: " WAIT("0") "ld r0, [s]; # exists (P1:r0 == 7)" },
    { "lacks a fence.proxy.tensormap::generic.acquire",
      MAP("fence.proxy.tensormap::generic.release.gpu; ", "") },
    { "tensor-map release has block scope", MAP("fence.proxy.tensormap::generic.release.cta; ",
                                                "fence.proxy.tensormap::generic.acquire.gpu [map], 128; ") },
    { "PTX has no such fence",
      "x=0; t @ texture aliases x; # cta 0: st x, 1; tld r0, t; # exists (P0:r0 == 0)" },
    { "orders only its own accesses",
      "x @ shared cta 1; m @ mbarrier 1, cta 1; # cta 0,cluster 0: st y, 1; st.async [x], 1, [m]; # cta "
      "1,cluster 0: mbarrier.arrive.expect_tx _, [m], 4; W:; mbarrier.try_wait.parity.cluster r9, [m], 0; "
      "@!r9 bra W; ld r0, y; " STALE },
    { "have different numbers", "# cta 0: st x, 1; bar.sync 1; # cta 0: bar.sync 2; ld r0, x; " STALE },
    { "is made up without", "# cta 0: st x, 1; bar.sync 1, 32; # cta 0: bar.sync 1, 32; ld r0, x; " STALE },
    { "only arrives", "# cta 0: st x, 1; bar.sync 1; # cta 0: bar.arrive 1; ld r0, x; " STALE },
    { "the wait that would order it", "# cta 0: st x, 1; bar.sync 0; # cta 0: ld r0, x; bar.sync 0; " STALE },
    { "give the accesses one size",
      "x[2]=0; # cta 0: st.relaxed.gpu.b64 [x], 1; # cta 1: ld.relaxed.gpu r0, [x]; " STALE },
    { "wait for the copy before its block exits",
      TILE "# cta 0: cp.async.bulk [g], [s], 16; exit; # exists false" },
    { "is submitted before", KERNELS("launch b, s0; launch a, s0") },
    { "and there is none", KERNELS("launch a, s0; event.wait e, s1; event.record e, s0; launch b, s1") },
    { "`event.record e, s0` comes before",
      KERNELS("event.record e, s0; launch a, s0; event.wait e, s1; launch b, s1") },
    { "ordered only with blocking ones", KERNELS("launch a, legacy; launch b, s1") },
    { "the stream s1 waits for ever at `stream.wait f, 1, s1`, as f stays 0; P1 never starts",
      KERNELS("launch a, s0; stream.wait f, 1, s1; launch b, s1") },
    { "for a stream that is held up", "f=0; # host: stream.wait f, 1, s0; stream.sync s0; # exists false" },
    { "follows only what the host did before",
      "x=0; # host: launch b, s0; st x, 1; # cta 0,grid b: ld r0, x; " STALE },
    { "are in different streams", "x=0; # host: memset x, 2, s1; memset x, 1, s0; # exists (x == 2)" },
};

int main(void)
{
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_text text = { 0 };
        sw_diag diag = { 0 };
        EXPECT_INT(sw_explain(model_named("ptx"), parse_brief(&arena, rows[i].brief), &text, &diag), SW_OK);
        EXPECT_CONTAINS(sw_text_string(&text), rows[i].words);
        EXPECT(!strstr(sw_text_string(&text), "fence.sc"));
        sw_text_close(&text);
        sw_arena_close(&arena);
    }
    return sw_expect_status();
}
