/* Seeded random settings over varied layouts: a walk of the whole grid, with the kernel's own arithmetic,
 * must pass every self-check. Then each self-check is shown a fault, and must report it. */
#include "base/expect.h"
#include "base/random.h"
#include "device/histogram.h"
#include "device/self_check.h"
#include "syntax/parse.h"

#include <stdlib.h>

static const char *const sources[] = {
    "PTX a\n{x=0;y=5;}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0;\nst x,1|ld r0,y;\nst y,1|ld r1,x;\nexists (P1:r0==1)",
    "PTX b\n{x=0;y=0;}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0|P2@cta 0,gpu 0|P3@cta 2,gpu 0;\n"
    "st x,1|ld r0,y|st y,1|ld r0,x;\nexists (x==1)",
    "PTX c\n{x=0;s=0;s @ shared cta 1;}\nP0@cta 0,cluster 0,gpu 0|P1@cta 1,cluster 0,gpu 0|P2@cta 2,cluster "
    "1,gpu 0;\n"
    "st s,1|ld r0,s|st x,1;\nexists (s==1)",
    "PTX d\n{x=0;}\nP0@warp 0,cta 0,gpu 0|P1@warp 0,cta 0,gpu 0|P2@warp 0,cta 0,gpu 0|P3@warp 1,cta 0,gpu "
    "0;\n"
    "st x,1|ld r0,x|ld r0,x|sem.acquire.cta x;\nexists (x==1)",
    "PTX e\n{a=1;b=2;w=-3;b @ after a;}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0;\nst.b8 a,1|st.b8 b,1;\n"
    "st.b128 w,1|ld.b128 r0,w;\nexists (a==1 /\\ P1:r0==1)",
    "PTX f\n{x=0;y=0;}\nP0@cta 0,gpu 0|P1@cta 0,gpu 0;\nbar.cta.sync 1|bar.cta.sync 1;\nbar.cta.sync "
    "4|bar.cta.sync 4;\n"
    "st x,1|ld r0,x;\nexists (P1:r0==1)",
    "PTX g\n{a[37]=3;t[1500]=1;t @ shared;m[3] @ mbarrier 1;g=0;}\nP0@cta 0,cluster 0,gpu 0|P1@cta 1,cluster "
    "0,gpu 0;\n"
    "cp.async.bulk.multicast::cluster [t],[a+16],32,[m+8],3|cp.async.bulk g,[t],48;\nexists (a[36]==1)",
    "PTX h\n{x=0;s[2]=0;s @ shared;}\nP0@warp 0,cta 0,gpu 0|P1@warp 0,cta 0,gpu 0|P2@cta 1,gpu 0|P3@warp "
    "1,cta 0,gpu 0;\n"
    "barrier.sync 0|barrier.sync 0|st [s+4],1|exit;\nexists (x==1)",
    "PTX i\n{x[40]=1;y=2;}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0;\ncold r0,[x+8]|tld r0,y;\nexists (x[39]==1 /\\ "
    "y==2)",
};

static const sw_device_info card = {
    .backend = SW_CUDA, .arch = "sm_90", .sms = 3, .lanes = 32, .threads_per_sm = 1024, .processors = 4
};

static void draw(sw_random *random, const sw_layout *layout, sw_stress *stress)
{
    memset(stress, 0, sizeof *stress);
    for (const sw_knob *knob = sw_knobs; knob->name; knob++)
        for (uint32_t i = 0; i < sw_knob_count(knob, layout); i++)
            *sw_knob_value(stress, knob, i) =
                (uint32_t)sw_random_next(random) >> (20 + sw_random_below(random, 12));
    stress->rounds %= 4;
    stress->chain %= 2;
    stress->banded %= 2;
    stress->interleave %= 2;
}

/* Do what the kernel's threads do to the trace. */
static void walk(const sw_plan *plan)
{
    const sw_launch *launch = &plan->launch;
    uint64_t *trace = memset(sw_host_pointer(launch->trace), 0, sw_trace_bytes(launch));
    for (uint32_t thread = 0; thread < launch->blocks * launch->warps * 32; thread++) {
        uint32_t block = thread / 32 / launch->warps, warp = thread / 32 % launch->warps;
        uint64_t place = (uint64_t)(block / plan->grid.cluster) << SW_TRACE_CLUSTER |
                         block << SW_TRACE_BLOCK | warp << SW_TRACE_WARP | thread % 32;
        sw_thread_mapping home = sw_mapping_home(launch, block, warp, thread % 32);
        for (uint32_t i = 0; home.role != SW_NO_ROLE && i < launch->rounds * sw_mapping_steps(launch); i++) {
            sw_thread_mapping mapping = sw_mapping_at(launch, home, i % sw_mapping_steps(launch));
            size_t instance = sw_mapping_instance(launch, mapping, i / sw_mapping_steps(launch));
            trace[instance * launch->role_count + mapping.role] += place << SW_TRACE_PLACE | 1;
        }
    }
}

/* Instances in shared memory lie apart, and only the copies that a multicast writes share a place. */
static void check_shared(const sw_layout *layout, const sw_plan *plan)
{
    const sw_launch *launch = &plan->launch;
    uint64_t end = 0;
    for (uint32_t c = 0; c < layout->cell_count; c++) {
        const sw_cell *cell = &layout->cells[c];
        if (cell->space != SW_CELL_SHARED)
            continue;
        const sw_strided_array *array = &launch->cells[c];
        EXPECT(array->step >= cell->offset + cell->extent &&
               array->base == launch->cells[cell->leader].base + cell->offset);
        if (cell->leader != c)
            continue;
        EXPECT(array->base >= end && array->base % 128 == 0);
        end = sw_strided_address(array, launch->slots * launch->rounds << launch->lane_bits);
    }
    EXPECT(end <= plan->grid.shared_bytes);
}

/* The thread that outlasts a block's roles finds each role of its cluster, and no other. */
static void check_gated(const sw_layout *layout, const sw_plan *plan)
{
    const sw_launch *launch = &plan->launch;
    EXPECT(launch->slots == 1 && launch->rounds == 1 && launch->lane_bits == 0);
    EXPECT(plan->grid.blocks == launch->blocks && plan->grid.threads == 32 * (launch->warps + 1));
    for (uint32_t block = 0; block < launch->blocks; block++) {
        uint32_t cluster = block / launch->cluster_size;
        cluster = launch->banded ? cluster / launch->teams : cluster % launch->clusters;
        for (uint32_t r = 0; r < layout->role_count; r++)
            EXPECT((sw_mapping_of_role(launch, block, r).role == r) == (layout->roles[r].cluster == cluster));
    }
}

static void check_settings(const sw_layout *layout, sw_stress *stress, const sw_pools *pools, sw_plan *plan)
{
    sw_diag diag = { 0 };
    sw_stress_fit(stress, layout, &card);
    sw_stress again = *stress, read;
    sw_stress_fit(&again, layout, &card);
    EXPECT(memcmp(&again, stress, sizeof again) == 0);
    json_t *json = sw_stress_to_json(stress, layout);
    EXPECT(sw_stress_from_json(json, &read) && memcmp(&read, stress, sizeof read) == 0);
    json_decref(json);

    sw_plan_make(layout, stress, &card, pools, true, plan);
    EXPECT(plan->grid.threads <= 1024 && plan->grid.blocks % plan->grid.cluster == 0);
    EXPECT(plan->grid.shared_bytes <= SW_PLAN_SHARED_BYTES && plan->launch.slots * layout->barrier_ids <= 15);
    static _Alignas(128) char constants[SW_CONSTANT_BYTES];
    sw_launch_bind(&plan->launch, (uintptr_t)constants);
    EXPECT(plan->constant_bytes <= sizeof constants);
    check_shared(layout, plan);
    if (layout->is_gated)
        check_gated(layout, plan);
    sw_self_check_overlap(layout, plan, pools, &diag);
    sw_launch_reset(&plan->launch);
    sw_self_check_reset(&plan->launch, &diag);
    walk(plan);
    sw_self_check_trace(layout, &plan->launch, &diag);
    EXPECT_STRING(diag.message, "");
}

static void check_faults_are_reported(const sw_layout *layout, const sw_pools *pools)
{
    sw_stress stress = { .blocks = 4, .warps = 2, .rounds = 2, .chain = 1 };
    sw_plan good, bad;
    sw_diag diag = { 0 };
    check_settings(layout, &stress, pools, &good);

    bad = good;
    bad.launch.cells[1].step *= 2;
    sw_self_check_overlap(layout, &bad, pools, &diag);
    EXPECT_CONTAINS(diag.message, "overlap");

    sw_value_write(sw_host_pointer(sw_strided_address(&good.launch.cells[1], 77)), 4, 0);
    sw_self_check_reset(&good.launch, &diag);
    EXPECT_CONTAINS(diag.message, "cell 1 of instance 77 was not reset");

    bad = good;
    bad.launch.roles[1].team_shift = 0;
    bad.launch.roles[1].slot_shift = 1;
    walk(&bad);
    sw_self_check_trace(layout, &bad.launch, &diag);
    EXPECT_CONTAINS(diag.message, "did not sit where");

    bad = good;
    bad.launch.order[1] = 0;
    walk(&bad);
    sw_self_check_trace(layout, &bad.launch, &diag);
    EXPECT_CONTAINS(diag.message, "P0 ran 2 times");
}

static void check_histograms_compare_whole(const sw_layout *layout)
{
    const sw_compiled_test program = { .layout = *layout };
    const sw_trial trial = { .program = &program, .capacity = 2 };
    uint64_t a[] = { 1, 0, 0, /**/ 9, 5, 1, /**/ 8, 6, 0 }, b[] = { 1, 0, 0, /**/ 1, 6, 0, /**/ 1, 5, 1 };
    EXPECT(sw_histogram_words(&trial) == SW_COUNT(a) && sw_histogram_equal(&trial, a, b));
    for (size_t i = 0; i < SW_COUNT(a); i++) {
        a[i] += 16;
        EXPECT(sw_histogram_equal(&trial, a, b) == (i == 3 || i == 6)); /* keys are each side's own */
        a[i] -= 16;
    }
}

int main(void)
{
    void *memory = aligned_alloc(4096, sw_pool_size(SW_CUDA, SW_MEMORY_DEVICE));
    const sw_pools pools = { { (uintptr_t)memory } };
    sw_random random = { 1 };
    for (size_t i = 0; memory && i < SW_COUNT(sources); i++) {
        sw_arena arena = { 0 };
        sw_diag diag = { 0 };
        const sw_test *test;
        sw_layout layout;
        bool ready = sw_test_parse(&arena, "test", sources[i], strlen(sources[i]), &test, &diag) == SW_OK &&
                     sw_layout_make(test, SW_CUDA, card.arch, &layout, &diag) == SW_OK;
        EXPECT_STRING(diag.message, "");
        for (int round = 0; ready && round < 60; round++) {
            sw_stress stress;
            sw_plan plan;
            draw(&random, &layout, &stress);
            check_settings(&layout, &stress, &pools, &plan);
        }
        if (ready && i == 0) {
            check_faults_are_reported(&layout, &pools);
            check_histograms_compare_whole(&layout);
        }
        sw_arena_close(&arena);
    }
    free(memory);
    return sw_expect_status();
}
