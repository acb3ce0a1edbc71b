#include "base/expect.h"
#include "ptx/module.h"

static sw_arena arena;
static sw_diag diag;
static sw_ptx_module module;

static sw_status read_text(const char *text)
{
    return sw_ptx_read(&arena, "test.ptx", text, strlen(text), &module, &diag);
}

/* Each piece of inline assembly has its own registers and labels, whatever their names. */
static void test_scopes(void)
{
    if (!EXPECT_INT(read_text(".entry k() { .reg .b32 %r<3>, r; { .reg .b32 r; bra L; L: mov.b32 r, %r2; }\n"
                              "{ L: bra L; bra M; } M: mov.b32 r, %r3; L: }"),
                    SW_OK))
        return;
    const sw_ptx_instruction *code = module.functions[0]->code;
    EXPECT_INT(code[0].operands[0].index, 1);
    EXPECT_INT(code[2].operands[0].index, 2);
    EXPECT_INT(code[3].operands[0].index, 4);
    EXPECT_INT(code[1].operands[0].index, 4);
    EXPECT_INT(code[1].operands[1].index, 2);
    EXPECT_INT(code[4].operands[0].index, 3);
    EXPECT_INT(code[4].operands[1].kind, SW_PTX_NAME);
    EXPECT_INT(code[4].line, 2);
}

static void test_inlined_chains(void)
{
    if (!EXPECT_INT(read_text(".entry k() { .loc 1 10 1\n.loc 2 5 3, function_name f, inlined_at 1 10 1\n"
                              ".loc 1 20 1\n.loc 2 5 3, function_name f+2, inlined_at 1 20 1\n"
                              ".loc 3 7 1, function_name g, inlined_at 2 5 3\nret; .loc 1 0 0\nret; }\n"
                              ".file 1 \"a\\\\b\\303\\251.cu\", 1, 2"),
                    SW_OK))
        return;
    const sw_ptx_instruction *code = module.functions[0]->code;
    EXPECT_INT(code[0].location->inlined_at->inlined_at->line, 20);
    EXPECT(code[1].location == code[0].location);
    EXPECT_STRING(module.files[1], "a\\b\303\251.cu");
}

static void test_operands_and_variables(void)
{
    if (!EXPECT_INT(
            read_text(
                ".global .align 8 .s16 t[] = {1, -2}; .global .u8 p[2] = {0xFF00(generic(t)+2)};\n"
                ".func (.reg .b32 r) f(); .entry k(.param .u64 .ptr .global .align 1 a) .reqntid 4, 2 {\n"
                ".reg .pred p; @!p ld .shared::cta.u32 _|p, [t+-4*2], {010, 0b11, -1.5e+0}; }"),
            SW_OK))
        return;
    const sw_ptx_function *kernel = module.functions[1];
    const sw_ptx_operand *operands = kernel->code[0].operands;
    EXPECT(module.variables[0]->size == 4 && memcmp(module.variables[0]->initial, "\1\0\376\377", 4) == 0);
    EXPECT(module.variables[1]->relocations->shift == 8 && module.variables[1]->relocations->addend == 2);
    EXPECT(!module.functions[0]->is_defined && module.functions[0]->result_count == 1);
    EXPECT(kernel->parameters[0].variable->alignment == 8 && kernel->required_block[1] == 2 &&
           kernel->required_block[2] == 1);
    EXPECT_STRING(kernel->code[0].mnemonic, "ld.shared::cta.u32");
    EXPECT(kernel->code[0].guard->is_negated && operands[0].kind == SW_PTX_PAIR);
    EXPECT(operands[1].items[0].variable == module.variables[0] && (int64_t)operands[1].items[0].value == -8);
    EXPECT(operands[2].items[0].value == 8 && operands[2].items[1].value == 3 &&
           operands[2].items[2].value == 0xbff8000000000000);
}

static void test_errors(void)
{
    static const struct {
        const char *text, *message;
    } rows[] = {
        { "\nint main() {}", "expected a directive" },
        { "\n.entry k() { ret; ", "before the end of the file" },
        { ".entry k() {\nmov.b32 a b; }", "expected ',' or ';'" },
        { "\n.global .b8 x[99999999999];", "limit" },
        { "\n.global .b8 x[1] = {1, 2};", "more elements" },
        { "\n.global .u64 x = y;", "expected a variable" },
        { ".entry k() {\n.reg .b32 %r<1000000>, %s<1000000>; }", "limit" },
        { ".entry k() {\nmov.b32 a, 1/0; }", "division by zero" },
        { ".entry k() {\nmov.b32 a, [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[",
          "nested" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        EXPECT_INT(read_text(rows[i].text), SW_ERR_INPUT);
        EXPECT_CONTAINS(diag.message, rows[i].message);
        EXPECT_INT(diag.line, 2);
    }
}

int main(void)
{
    test_scopes();
    test_inlined_chains();
    test_operands_and_variables();
    test_errors();
    sw_arena_close(&arena);
    return sw_expect_status();
}
