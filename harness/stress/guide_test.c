/* Guided settings start a test's roles in the order of its cycle, whatever the order of its columns. */
#include "base/expect.h"
#include "stress/guide.h"
#include "syntax/parse.h"

enum { SEEDS = 200 };

static const sw_device_info card = { .backend = SW_CUDA, .sms = 132, .lanes = 32, .threads_per_sm = 2048 };

typedef struct {
    sw_arena arena;
    sw_layout layout;
    sw_tuning tuning;
} subject;

static bool open_subject(subject *self, const char *text, const sw_value *target)
{
    sw_diag diag = { 0 };
    *self = (subject){ .tuning = { .layout = &self->layout, .target_state = target } };
    if (sw_test_parse_decoded(&self->arena, "test", text, &self->tuning.test, &diag) == SW_OK)
        sw_layout_make(self->tuning.test, SW_CUDA, "sm_90", &self->layout, &diag);
    return EXPECT_STRING(diag.message, "");
}

static uint32_t cell_of(const subject *self, int thread, int instruction)
{
    const sw_test *test = self->tuning.test;
    return sw_layout_cell(&self->layout, test, test->threads[thread].code[instruction].address.base, thread);
}

/* WRC: P2 writes x, P0 sees it and writes y, and P1 sees y and misses x. */
static void test_three_roles(void)
{
    static const sw_value target[] = { 1, 1, 0 };
    subject wrc;
    if (!open_subject(&wrc,
                      "PTX wrc\n{ x=0; y=0; }\nP0@cta 0|P1@cta 1|P2@cta 2;\n"
                      "ld r0,x|ld r0,y|st x,1;\nst y,1|ld r1,x|;\n"
                      "exists (P0:r0 == 1 /\\ P1:r0 == 1 /\\ P1:r1 == 0)\n",
                      target))
        return;
    uint32_t starters = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sw_random random = { seed };
        sw_stress stress;
        const sw_role_stress *roles = stress.roles;
        EXPECT(sw_guide_late_write(&random, &wrc.tuning, &card, &stress));
        EXPECT(roles[2].delay == 0 && roles[0].delay > 0 && roles[1].delay > roles[0].delay);
        EXPECT(roles[2].partition == roles[0].partition && roles[1].partition + roles[2].partition == 3);

        EXPECT(sw_guide_overtaking(&random, &wrc.tuning, &card, &stress));
        int first = roles[0].delay ? 1 : 0;
        starters |= 1U << first;
        EXPECT(!roles[first].delay && roles[first + 1].delay > 0 &&
               roles[(first + 2) % 3].delay > roles[first + 1].delay);
        EXPECT(stress.cells[cell_of(&wrc, first, 0)].stride > 0);
        EXPECT(!(roles[first].warm_near >> cell_of(&wrc, first, 0) & 1));

        EXPECT(sw_guide_stale_copy(&random, &wrc.tuning, &card, &stress));
        EXPECT(roles[1].warm_near == 1U << cell_of(&wrc, 1, 1) && !roles[2].delay);
        EXPECT_INT((stress.blocks + stress.noise_blocks) * stress.warps * card.lanes,
                   card.sms * card.threads_per_sm);
    }
    EXPECT_INT(starters, 3);
    sw_arena_close(&wrc.arena);
}

/* IRIW: after a reader comes the writer that it misses, and not the other reader. */
static void test_writer_before_reader(void)
{
    subject iriw;
    if (!open_subject(&iriw,
                      "PTX iriw\n{ x=0; y=0; }\nP0@cta 0|P1@cta 1|P2@cta 2|P3@cta 3;\n"
                      "ld r0,x|ld r0,y|st x,1|st y,1;\nld r1,y|ld r1,x||;\nexists (P0:r0 == 1)\n",
                      NULL))
        return;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sw_stress stress;
        EXPECT(sw_guide_late_write(&(sw_random){ seed }, &iriw.tuning, &card, &stress));
        uint32_t first = stress.roles[2].turn ? 1 : 0;
        EXPECT(stress.roles[2 + first].turn == 0 && stress.roles[first].turn == 1 &&
               stress.roles[3 - first].turn == 2 && stress.roles[1 - first].turn == 3);
    }
    sw_arena_close(&iriw.arena);
}

static void test_no_link(void)
{
    subject loads;
    sw_random random = { 1 };
    sw_stress stress;
    if (!open_subject(&loads,
                      "PTX loads\n{ x=0; }\nP0@cta 0|P1@cta 1;\nld r0,x|fence.sc.gpu;\nexists (P0:r0 == 1)\n",
                      NULL))
        return;
    EXPECT(!sw_guide_late_write(&random, &loads.tuning, &card, &stress));
    EXPECT(!sw_guide_overtaking(&random, &loads.tuning, &card, &stress));
    EXPECT(!sw_guide_stale_copy(&random, &loads.tuning, &card, &stress));
    sw_arena_close(&loads.arena);
}

int main(void)
{
    test_three_roles();
    test_writer_before_reader();
    test_no_link();
    return sw_expect_status();
}
