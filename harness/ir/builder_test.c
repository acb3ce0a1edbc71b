#include "base/expect.h"
#include "ir/builder.h"
#include "ir/weaken.h"
#include "syntax/test_equal.h"

static sw_arena arena;
static sw_diag diag;
static sw_builder builder;

/* P0 stores 64 bits to x with that order, and P1, with that agent, loads them and adds 1. */
static sw_status build_program(sw_test_order order, sw_agent agent)
{
    sw_builder_start(&builder, &arena, &diag);
    builder.test.name = "built";
    sw_builder_thread(&builder, (sw_thread_position){ { SW_AGENT_GRID, 0 }, SW_NONE, 7, SW_NONE, 0 });
    sw_builder_thread(&builder, (sw_thread_position){ agent, SW_NONE, 3, SW_NONE, 0 });
    sw_builder_number_threads(&builder);
    sw_instruction store = sw_instruction_make(SW_OP_STORE);
    store.order = order;
    store.scope = SW_SCOPE_GPU;
    sw_instruction load = sw_instruction_make(SW_OP_LOAD), add = sw_instruction_make(SW_OP_COMPUTE);
    store.address.base = load.address.base = sw_builder_location(&builder, "x", 1);
    store.width = load.width = 64;
    store.a.constant = add.b.constant = 1;
    load.result = add.a.reg = add.result = sw_builder_register(&builder, 1, "r0", 2);
    add.alu = SW_ALU_ADD;
    add.width = 0;
    sw_builder_append(&builder, 0, store);
    sw_builder_append(&builder, 1, load);
    sw_builder_append(&builder, 1, add);
    return sw_builder_settle(&builder);
}

static void test_equals_the_parsed_test(void)
{
    static const char text[] =
        "PTX built\nP0@cta 0|P1@cta 1; st.release.gpu.b64 x,1|ld.b64 r0,x; |add r0,r0,1;"
        "exists P1:r0=2";
    const sw_test *built = NULL, *parsed = NULL;
    EXPECT_INT(build_program(SW_ORDER_RELEASE, (sw_agent){ SW_AGENT_GRID, 0 }), SW_OK);
    sw_prop question = { .compare = SW_CMP_EQ,
                         .a = { sw_builder_column(&builder, 1, 0, 0), 0 },
                         .b = { SW_NONE, 2 } };
    builder.test.question = sw_builder_prop(&builder, question);
    EXPECT_INT(sw_builder_finish(&builder, &built), SW_OK);
    EXPECT_INT(sw_test_parse(&arena, "text", text, strlen(text), &parsed, &diag), SW_OK);
    EXPECT(built && parsed && sw_test_equal(built, parsed));
}

static void test_errors_have_a_site(void)
{
    EXPECT_INT(build_program(SW_ORDER_ACQUIRE, (sw_agent){ SW_AGENT_GRID, 0 }), SW_ERR_INPUT);
    EXPECT_STRING(diag.message, "a store cannot be acquire");
    EXPECT(builder.site.kind == SW_SITE_INSTRUCTION && builder.site.thread == 0);
    EXPECT_INT(build_program(SW_ORDER_RELEASE, (sw_agent){ SW_AGENT_HOST, 0 }), SW_ERR_INPUT);
    EXPECT_CONTAINS(diag.message, "cannot reach x");
    EXPECT(builder.site.thread == 1 && builder.site.index == 0);
    for (int i = 0; i < 2 * SW_MAX_INSTRUCTIONS; i++)
        sw_builder_append(&builder, 0, sw_instruction_make(SW_OP_FENCE));
    EXPECT_INT(sw_builder_settle(&builder), SW_ERR_LIMIT);
}

static void test_overlap(void)
{
    static const struct {
        sw_address other;
        sw_overlap overlap;
    } rows[] = {
        { { 0, SW_NONE, 4, 4 }, SW_OVERLAPS_COMPLETELY },
        { { 1, SW_NONE, 4, 4 }, SW_OVERLAPS_COMPLETELY },
        { { 0, SW_NONE, 0, 8 }, SW_OVERLAPS_PARTLY },
        { { 0, SW_NONE, 7, 1 }, SW_OVERLAPS_PARTLY },
        { { 0, 0, 0, 4 }, SW_OVERLAPS_PARTLY },
        { { 0, SW_NONE, 0, 4 }, SW_DISJOINT },
        { { 0, SW_NONE, 8, 8 }, SW_DISJOINT },
        { { 2, SW_NONE, 4, 4 }, SW_DISJOINT },
    };
    sw_location locations[] = { { .alias_of = SW_NONE }, { .alias_of = 0 }, { .alias_of = SW_NONE } };
    const sw_test test = { .locations = locations };
    const sw_address word = { 0, SW_NONE, 4, 4 };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        EXPECT_INT(sw_address_overlap(&test, word, rows[i].other), rows[i].overlap);
        EXPECT_INT(sw_address_overlap(&test, rows[i].other, word), rows[i].overlap);
    }
}

int main(void)
{
    test_equals_the_parsed_test();
    test_errors_have_a_site();
    test_overlap();
    sw_arena_close(&arena);
    return sw_expect_status();
}
