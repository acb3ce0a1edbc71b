/* With NVRTC and no GPU: every form of every row of the instruction table that a target accepts also
 * assembles for it. Forms are made as text, and the parser weeds out those that mean nothing. */
#include "base/expect.h"
#include "codegen/body.h"
#include "codegen/lowering.h"
#include "syntax/parse.h"
#include "toolchain/compiler.h"

#include <stdlib.h>

enum { FORMS_A_KERNEL = 24 };

typedef struct {
    const char *arch;
    sw_lowering via;
    sw_compiler compiler;
    sw_text source, seen;
    unsigned forms;
} corpus;

/* Names in global memory, in the block's shared memory and in another's: data, an mbarrier, a tensor map. */
static const char *const names[][3] = { { "g", "m", "map" },
                                        { "s", "m", "copy" },
                                        { "far", "remote", "map" } };

static const char *operand_for(sw_op op, char letter, bool is_vector, const size_t place[2], sw_arena *arena)
{
    size_t kind = sw_op_is(op, SW_IS_MBARRIER)                                 ? 1
                  : sw_op_is(op, SW_USES_TENSORMAP) && op != SW_OP_TENSOR_COPY ? 2
                                                                               : 0;
    const char *mbarrier = op == SW_OP_MBARRIER_WAIT ? "simple" : names[place[0]][1];
    switch (letter) {
    case 'r':
    case '_':
        return is_vector ? "{r0, r1}" : kind == 1 && letter == '_' && place[0] ? "_" : "r0";
    case 'x':
        return sw_arena_format(arena, "[%s]", names[place[0]][kind]);
    case 'y':
        return sw_arena_format(arena, "[%s]", names[place[1]][op == SW_OP_TENSORMAP_REPLACE ? 0 : kind]);
    case 's':
        return sw_arena_format(
            arena, "[%s], 16%s", names[place[1]][0],
            place[0] && sw_op_is(op, SW_IS_BULK) ? sw_arena_format(arena, ", [%s]", mbarrier) : "");
    case 'm':
        return sw_arena_format(arena, "[%s]", mbarrier);
    case 't':
        return "[map, {0}]";
    case 'z':
        return "128";
    case 'a':
        return is_vector ? "{r2, 1}" : sw_op_is(op, SW_TESTS_PHASE) ? "r7" : "r2";
    case 'c':
        return place[1] ? "r2" : "1";
    default:
        return "1";
    }
}

static void add_form(corpus *all, const sw_test *test, const sw_layout *layout)
{
    sw_text body = { 0 };
    sw_emit_body(&(sw_emitter){ test, layout, 0, &body });
    if (!strstr(sw_text_string(&all->seen), sw_text_string(&body))) {
        sw_text_put(&all->seen, body.data);
        sw_text_format(&all->source, "namespace form%u {%s}\n", all->forms++, body.data);
    }
    sw_text_close(&body);
}

/* Whether the target runs it. */
static bool try_form(corpus *all, sw_op op, const char *qualifiers, const size_t place[2])
{
    sw_arena arena = { 0 };
    sw_text line = { 0 };
    bool waits = op == SW_OP_MBARRIER_WAIT,
         has_token = sw_op_is(op, SW_TESTS_PHASE) && !strstr(qualifiers, "parity");
    sw_text_format(&line, "%s%s%s%s", sw_ops[op].spellings[0].name, sw_ops[op].suffix ? "." : "",
                   sw_ops[op].suffix ? sw_ops[op].suffix : "", qualifiers);
    for (const char *letter = sw_ops[op].operands; *letter; letter++)
        sw_text_format(&line, "%s%s", letter == sw_ops[op].operands ? " " : ", ",
                       operand_for(op, *letter, strstr(qualifiers, ".v2"), place, &arena));
    const char *text =
        sw_arena_format(&arena,
                        "PTX form\n{ g[4]=0; s[4]=0; s @ shared; m @ mbarrier 1; map @ tensormap g; copy @ "
                        "tensormap g; copy @ shared;"
                        "%s%s P0:r1=0; P0:r2=1; }\nP0@cta 0,cluster 0,gpu 0|P1@cta 1,cluster %d,gpu "
                        "0;\n%s|;\n%s%s|;\nlocations [P0:r1] exists (g == 0)",
                        place[0] == 2 ? "far[4]=0; far @ shared cta 1; remote @ mbarrier 1, cta 1;" : "",
                        waits ? "simple=0; simple @ shared;" : "", place[0] != 2,
                        waits       ? "cp.async.bulk [s], [g], 16, [simple]"
                        : has_token ? "mbarrier.arrive r7, [m]"
                                    : "ld r2, [g+4]",
                        line.data, strstr(qualifiers, "multicast") ? ", 1" : "");
    const sw_test *test;
    sw_layout layout;
    sw_diag why;
    bool runs = sw_test_parse(&arena, "form", text, strlen(text), &test, &why) == SW_OK &&
                sw_layout_make(test, SW_CUDA, all->arch, &layout, &why) == SW_OK &&
                sw_lowering_apply(test, all->via, all->arch, &layout, &why) == SW_OK &&
                sw_toolkit_check_layout(&all->compiler.toolkit, &layout, &why) == SW_OK;
    if (runs && !layout.is_gated)
        add_form(all, test, &layout);
    sw_text_close(&line);
    sw_arena_close(&arena);
    return runs;
}

static bool try_places(corpus *all, sw_op op, const char *first, const char *second, const char *third)
{
    char qualifiers[128];
    bool runs = false;
    snprintf(qualifiers, sizeof qualifiers, "%s%s%s", first, second, third);
    for (size_t i = 0; i < 6; i++)
        runs |= try_form(all, op, qualifiers, (size_t[]){ i / 2, i % 2 });
    return runs;
}

/* Each order with each scope and flag; then each operation with each type. */
static bool try_row(corpus *all, sw_op op)
{
    static const char *const orders[] = { "",         ".volatile", ".relaxed", ".acquire",
                                          ".release", ".acq_rel",  ".sc" };
    static const char *const scopes[] = { "", ".cta", ".cluster", ".sys" };
    char flags[16][32] = { "" };
    size_t flag_count = 1;
    for (unsigned left = sw_ops[op].flags; left; left &= left - 1)
        snprintf(flags[flag_count++], sizeof *flags, ".%s", sw_flag_name(left));
    static const char *const others[] = { ".read", ".async", ".async.global", ".alias" };
    for (size_t i = 0; sw_op_takes(op, SW_TAKES_READ | SW_TAKES_PROXY) && i < SW_COUNT(others); i++)
        snprintf(flags[flag_count++], sizeof *flags, "%s", others[i]);
    static const char *const alus[] = { "", ".exch", ".add", ".sub", ".and", ".min", ".inc" };
    static const char *const types[] = { ".b8",  ".b16", ".u32", ".s32",  ".u64",   ".s64",   ".b128",
                                         ".f32", ".f64", ".f16", ".bf16", ".f16x2", ".bf16x2" };
    bool runs = false, has_alu = sw_op_takes(op, SW_TAKES_ALU);
    for (size_t i = 0; i < SW_COUNT(orders) * SW_COUNT(scopes) * flag_count; i++) {
        char flag[64];
        snprintf(flag, sizeof flag, "%s%s", flags[i % flag_count], has_alu ? ".add" : "");
        size_t order = i / flag_count / SW_COUNT(scopes), scope = i / flag_count % SW_COUNT(scopes);
        if ((!order || sw_op_takes(op, SW_TAKES_ORDER)) && (!scope || sw_op_takes(op, SW_TAKES_SCOPE)))
            runs |= try_places(all, op, orders[order], scopes[scope], flag);
    }
    for (size_t i = 0;
         sw_op_takes(op, SW_TAKES_TYPE) && i < (has_alu ? SW_COUNT(alus) : 1) * SW_COUNT(types) * 2; i++)
        runs |= try_places(all, op, alus[i / 2 / SW_COUNT(types)], i % 2 ? ".v2" : "",
                           types[i / 2 % SW_COUNT(types)]);
    return runs;
}

static void check_target(corpus *all)
{
    bool is_hopper = sw_arch_sm(all->arch) >= 90,
         has_all = is_hopper && all->compiler.toolkit.release >= 1208;
    sw_text_format(
        &all->source,
        "#define SW_TEST_GROUPS 1\n#define SW_TEST_BARRIER_IDS 1\n#include \"codegen/kernel/body.h\"\n"
        "#include <scopewise/sync.h>\n%s",
        is_hopper ? "#include \"codegen/kernel/drain.h\"\n#include \"codegen/kernel/tensor_map.h\"\n" : "");
    for (sw_op op = 0; op < sw_op_count; op++)
        if (!sw_op_is(op, SW_IS_LOCAL | SW_IS_API | SW_ENTERS) && !EXPECT(try_row(all, op) || !has_all))
            fprintf(stderr, "  no form of %s runs\n", sw_ops[op].spellings[0].name);
    for (unsigned i = 0; i < all->forms; i++) {
        if (i % FORMS_A_KERNEL == 0)
            sw_text_format(&all->source, "SW_KERNEL void forms%u(sw_instance in)\n{\n", i);
        sw_text_format(&all->source, "    if (in.slot == %u)\n        form%u::sw_thread_p0(&in);\n%s", i, i,
                       (i + 1) % FORMS_A_KERNEL && i + 1 < all->forms ? "" : "}\n");
    }
    sw_text image = { 0 };
    sw_diag diag = { 0 };
    sw_compile(&all->compiler, sw_text_string(&all->source), &image, &diag);
    EXPECT_STRING(diag.message, "");
    printf("%s, via %s: %u forms\n", all->arch, sw_lowering_name(all->via), all->forms);
    sw_text_close(&image);
    sw_text_close(&all->source);
    sw_text_close(&all->seen);
}

int main(void)
{
    static corpus targets[] = { { .arch = "sm_90", .via = SW_THROUGH_PTX },
                                { .arch = "sm_80", .via = SW_THROUGH_PRIMITIVES },
                                { .arch = "sm_90", .via = SW_THROUGH_PRIMITIVES },
                                { .arch = "sm_80", .via = SW_THROUGH_PTX },
                                { .arch = "sm_75", .via = SW_THROUGH_PTX } };
    /* The first is enough for each change. $SCOPEWISE_ROUNDS asks for more. */
    for (size_t i = 0; i < (getenv("SCOPEWISE_ROUNDS") ? SW_COUNT(targets) : 1); i++) {
        sw_diag diag = { 0 };
        if (sw_compiler_open(&targets[i].compiler, SW_CUDA, targets[i].arch, false, &diag) ==
            SW_ERR_UNSUPPORTED) {
            printf("skipped: %s\n", diag.message);
            return SW_TEST_SKIP;
        }
        check_target(&targets[i]);
    }
    return sw_expect_status();
}
