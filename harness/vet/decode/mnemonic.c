#include "vet/decode/mnemonic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *spelling;
    sw_unit unit;
    uint32_t least_operands;
    bool has_result;
} instructions[] = {
#define SW_INSTRUCTION(name, spelling, unit, operands, has_result) \
    { spelling, SW_UNIT_##unit, operands, has_result },
#include "vet/decode/instructions.def"
#undef SW_INSTRUCTION
};

typedef enum {
    HAS,
    MODE,
    COMPARISON,
    ROUNDING,
    INTEGRAL,
    WINDOW,
    VECTOR,
    PROXY,
    SCOPE,
    ALU,
    NO_EFFECT
} qualifier_kind;

enum { LESS = SW_IF_LESS, EQUAL = SW_IF_EQUAL, GREATER = SW_IF_GREATER, UNORDERED = SW_IF_UNORDERED };

/* Orders, scopes, atomic operations and flags are those of ir/ops.h. */
/* clang-format off */
static const struct {
    const char *word;
    qualifier_kind kind;
    uint32_t value;
} qualifiers[] = {
    { "hi", HAS, SW_MOD_HIGH }, { "wide", HAS, SW_MOD_WIDE }, { "sat", HAS, SW_MOD_SATURATE },
    { "satfinite", HAS, SW_MOD_FINITE }, { "ftz", HAS, SW_MOD_FLUSH }, { "cc", HAS, SW_MOD_CARRY },
    { "relu", HAS, SW_MOD_RELU }, { "NaN", HAS, SW_MOD_NAN }, { "abs", HAS, SW_MOD_ABSOLUTE },
    { "xorsign", HAS, SW_MOD_XOR_SIGN }, { "clamp", HAS, SW_MOD_CLAMP }, { "shiftamt", HAS, SW_MOD_SHIFT_AMOUNT },
    { "to", HAS, SW_MOD_TO }, { "volatile", HAS, SW_MOD_VOLATILE }, { "read", HAS, SW_MOD_READ },
    { "aligned", HAS, SW_MOD_ALIGNED }, { "trans", HAS, SW_MOD_TRANSPOSE }, { "col", HAS, SW_MOD_COLUMNS },
    { "tensor", HAS, SW_MOD_TENSOR }, { "mbarrier::complete_tx::bytes", HAS, SW_MOD_MBARRIER },
    { "L2::cache_hint", HAS, SW_MOD_CACHE_POLICY }, { "sp", HAS, SW_MOD_SPARSE },

    { "up", MODE, SW_MODE_UP }, { "down", MODE, SW_MODE_DOWN }, { "bfly", MODE, SW_MODE_BUTTERFLY },
    { "idx", MODE, SW_MODE_INDEX }, { "all", MODE, SW_MODE_ALL }, { "any", MODE, SW_MODE_ANY },
    { "uni", MODE, SW_MODE_UNIFORM }, { "ballot", MODE, SW_MODE_BALLOT }, { "popc", MODE, SW_MODE_COUNT },
    { "l", MODE, SW_MODE_LEFT }, { "r", MODE, SW_MODE_RIGHT },
    { "f4e", MODE, SW_MODE_F4E }, { "b4e", MODE, SW_MODE_B4E }, { "rc8", MODE, SW_MODE_RC8 },
    { "ecl", MODE, SW_MODE_ECL }, { "ecr", MODE, SW_MODE_ECR }, { "rc16", MODE, SW_MODE_RC16 },
    { "finite", MODE, SW_MODE_FINITE }, { "infinite", MODE, SW_MODE_INFINITE }, { "number", MODE, SW_MODE_NUMBER },
    { "notanumber", MODE, SW_MODE_NOT_A_NUMBER }, { "normal", MODE, SW_MODE_NORMAL },
    { "subnormal", MODE, SW_MODE_SUBNORMAL },
    { "a", MODE, SW_MODE_A }, { "b", MODE, SW_MODE_B }, { "c", MODE, SW_MODE_C }, { "d", MODE, SW_MODE_C },
    { "global_address", MODE, SW_MODE_MAP_ADDRESS }, { "rank", MODE, SW_MODE_MAP_RANK },
    { "box_dim", MODE, SW_MODE_MAP_BOX }, { "global_dim", MODE, SW_MODE_MAP_EXTENT },
    { "global_stride", MODE, SW_MODE_MAP_STRIDE }, { "element_stride", MODE, SW_MODE_MAP_STEP },
    { "elemtype", MODE, SW_MODE_MAP_TYPE }, { "interleave_layout", MODE, SW_MODE_MAP_INTERLEAVE },
    { "swizzle_mode", MODE, SW_MODE_MAP_SWIZZLE }, { "fill_mode", MODE, SW_MODE_MAP_FILL },

    { "eq", COMPARISON, EQUAL }, { "ne", COMPARISON, LESS | GREATER }, { "lt", COMPARISON, LESS },
    { "le", COMPARISON, LESS | EQUAL }, { "gt", COMPARISON, GREATER }, { "ge", COMPARISON, GREATER | EQUAL },
    { "lo", COMPARISON, LESS }, { "ls", COMPARISON, LESS | EQUAL }, { "hs", COMPARISON, GREATER | EQUAL },
    { "equ", COMPARISON, UNORDERED | EQUAL }, { "neu", COMPARISON, UNORDERED | LESS | GREATER },
    { "ltu", COMPARISON, UNORDERED | LESS }, { "leu", COMPARISON, UNORDERED | LESS | EQUAL },
    { "gtu", COMPARISON, UNORDERED | GREATER }, { "geu", COMPARISON, UNORDERED | GREATER | EQUAL },
    { "num", COMPARISON, LESS | EQUAL | GREATER }, { "nan", COMPARISON, UNORDERED },

    { "rn", ROUNDING, SW_ROUND_NEAREST }, { "rz", ROUNDING, SW_ROUND_ZERO }, { "rm", ROUNDING, SW_ROUND_DOWN },
    { "rp", ROUNDING, SW_ROUND_UP }, { "rna", ROUNDING, SW_ROUND_AWAY },
    { "rni", INTEGRAL, SW_ROUND_NEAREST }, { "rzi", INTEGRAL, SW_ROUND_ZERO }, { "rmi", INTEGRAL, SW_ROUND_DOWN },
    { "rpi", INTEGRAL, SW_ROUND_UP },

    { "global", WINDOW, SW_VIA_GLOBAL }, { "const", WINDOW, SW_VIA_GLOBAL }, { "shared", WINDOW, SW_VIA_SHARED },
    { "shared::cta", WINDOW, SW_VIA_SHARED }, { "shared::cluster", WINDOW, SW_VIA_CLUSTER },
    { "local", WINDOW, SW_VIA_LOCAL }, { "param", WINDOW, SW_VIA_PARAM }, { "param::entry", WINDOW, SW_VIA_PARAM },
    { "param::func", WINDOW, SW_VIA_LOCAL },

    { "v2", VECTOR, 2 }, { "v4", VECTOR, 4 }, { "v8", VECTOR, 8 }, { "x1", VECTOR, 1 }, { "x2", VECTOR, 2 },
    { "x4", VECTOR, 4 }, { "1d", VECTOR, 1 }, { "2d", VECTOR, 2 }, { "3d", VECTOR, 3 }, { "4d", VECTOR, 4 },
    { "5d", VECTOR, 5 },
    { "async", PROXY, SW_PROXY_ASYNC }, { "alias", PROXY, SW_PROXY_ALIAS }, { "gl", SCOPE, SW_SCOPE_GPU },
    { "exch", ALU, SW_ALU_MOV },

    { "sync", NO_EFFECT, 0 }, { "approx", NO_EFFECT, 0 }, { "full", NO_EFFECT, 0 }, { "noftz", NO_EFFECT, 0 },
    { "wrap", NO_EFFECT, 0 }, { "row", NO_EFFECT, 0 }, { "tile", NO_EFFECT, 0 }, { "bulk_group", NO_EFFECT, 0 },
    { "b1024", NO_EFFECT, 0 }, { "tensormap::generic", NO_EFFECT, 0 }, { "cta_group::1", NO_EFFECT, 0 },
    { "ca", NO_EFFECT, 0 }, { "cs", NO_EFFECT, 0 }, { "lu", NO_EFFECT, 0 }, { "cv", NO_EFFECT, 0 },
    { "wb", NO_EFFECT, 0 }, { "wt", NO_EFFECT, 0 }, { "sp::ordered_metadata", NO_EFFECT, 0 },
};
/* clang-format on */

static bool read_type(const char *word, sw_data_type *out)
{
    static const struct {
        const char *name;
        sw_data_type type;
    } named[] = { { "pred", { SW_AS_PREDICATE, 1, 1 } }, { "f16", { SW_AS_F16, 16, 1 } },
                  { "bf16", { SW_AS_BF16, 16, 1 } },     { "tf32", { SW_AS_TF32, 32, 1 } },
                  { "f32", { SW_AS_F32, 32, 1 } },       { "f64", { SW_AS_F64, 64, 1 } },
                  { "e4m3", { SW_AS_E4M3, 8, 1 } },      { "e5m2", { SW_AS_E5M2, 8, 1 } } };
    size_t length = strcspn(word, "x");
    if (word[length] && strcmp(word + length, "x2") != 0)
        return false;
    *out = (sw_data_type){ 0 };
    for (size_t i = 0; i < SW_COUNT(named); i++)
        if (strncmp(word, named[i].name, length) == 0 && !named[i].name[length])
            *out = named[i].type;
    char *end = NULL;
    unsigned long bits =
        *word && strchr("bus", *word) && isdigit((unsigned char)word[1]) ? strtoul(word + 1, &end, 10) : 0;
    if (end == word + length && bits && bits <= 128 && !(bits & (bits - 1)))
        *out = (sw_data_type){ *word == 's' ? SW_AS_SIGNED : SW_AS_UNSIGNED, (uint8_t)bits, 1 };
    out->lanes = word[length] ? 2 : 1;
    return out->kind && (out->lanes == 1 || out->bits <= 32);
}

/* "m16n8k16" */
static bool read_shape(const char *word, sw_decoded_step *step)
{
    for (int i = 0; i < 3 && *word == "mnk"[i] && isdigit((unsigned char)word[1]); i++) {
        char *end;
        unsigned long size = strtoul(word + 1, &end, 10);
        step->shape[i] = size <= 512 ? (uint16_t)size : 0;
        word = end;
    }
    return !*word && step->shape[1];
}

static void apply(sw_decoded_step *step, qualifier_kind kind, uint32_t value)
{
    uint8_t *window = step->window ? &step->source_window : &step->window;
    uint8_t *const fields[NO_EFFECT + 1] = { [MODE] = &step->mode,
                                             [COMPARISON] = &step->comparison,
                                             [ROUNDING] = &step->rounding,
                                             [INTEGRAL] = &step->rounding,
                                             [WINDOW] = window,
                                             [VECTOR] = &step->vector,
                                             [PROXY] = &step->proxy,
                                             [SCOPE] = &step->scope,
                                             [ALU] = &step->alu };
    if (fields[kind])
        *fields[kind] = (uint8_t)value;
    step->has |= kind == HAS ? value : kind == INTEGRAL ? SW_MOD_INTEGRAL : kind == ALU ? SW_MOD_ALU : 0;
}

static bool read_model_qualifier(const char *word, sw_decoded_step *step)
{
    sw_test_scope scope;
    if (sw_test_scope_find(word, strlen(word), &scope)) {
        step->scope = (uint8_t)scope;
        return true;
    }
    for (sw_test_order order = SW_ORDER_WEAK; order <= SW_ORDER_SC; order++)
        if (strcmp(word, sw_test_order_name(order)) == 0) {
            step->order = (uint8_t)order;
            return true;
        }
    for (unsigned flag = SW_FLAG_MMIO; sw_flag_name(flag); flag <<= 1)
        if (strcmp(word, sw_flag_name(flag)) == 0) {
            step->flags |= flag;
            return true;
        }
    return false;
}

static bool read_qualifier(const char *word, sw_decoded_step *step)
{
    for (size_t i = 0; i < SW_COUNT(qualifiers); i++)
        if (*word == *qualifiers[i].word && strcmp(word, qualifiers[i].word) == 0) {
            apply(step, qualifiers[i].kind, qualifiers[i].value);
            return true;
        }
    sw_data_type type;
    if (read_type(word, &type)) {
        step->from = step->type.kind && !step->from.kind ? type : step->from;
        step->type = step->type.kind ? step->type : type;
        return true;
    }
    for (sw_alu alu = SW_ALU_ADD; alu <= SW_ALU_DEC; alu++)
        if (strcmp(word, sw_alu_name(alu)) == 0) {
            apply(step, ALU, alu);
            return true;
        }
    bool is_cache_hint = strncmp(word, "L1::", 4) == 0 || strncmp(word, "L2::", 4) == 0;
    if (step->unit == SW_UNIT_MATRIX)
        return read_shape(word, step);
    return step->unit == SW_UNIT_MEMORY && (is_cache_hint || read_model_qualifier(word, step));
}

/* The length of `name`, if the mnemonic starts with it; else 0. */
static size_t prefix_length(const char *mnemonic, const char *name)
{
    size_t length = *mnemonic == *name ? strlen(name) : 0;
    return strncmp(mnemonic, name, length) == 0 && (!mnemonic[length] || mnemonic[length] == '.') ? length
                                                                                                  : 0;
}

static bool has_word(const char *rest, const char *word)
{
    for (; rest; rest = strchr(rest + 1, '.'))
        if (!*rest || prefix_length(rest + 1, word))
            return *rest;
    return false;
}

static void take_row(sw_op op, sw_decoded_step *step, uint32_t *least_operands)
{
    const sw_op_info *row = &sw_ops[op];
    *step = (sw_decoded_step){ .unit = SW_UNIT_MEMORY,
                               .op = (uint8_t)op,
                               .order = (uint8_t)row->default_order,
                               .scope = (uint8_t)(row->scopes ? __builtin_ctz(row->scopes) : SW_SCOPE_GPU),
                               .has_result = *row->operands == 'r' || *row->operands == '_' };
    *least_operands = (uint32_t)strcspn(row->operands, "ch");
}

/* The longest spelling of ir/ops.def that fits, if it is longer than `best`. Returns the length that wins. */
static size_t find_in_table(const char *mnemonic, size_t best, sw_decoded_step *step,
                            uint32_t *least_operands)
{
    for (sw_op op = 0; op < sw_op_count; op++) {
        const sw_op_info *row = &sw_ops[op];
        if (!row->clause || sw_op_is(op, SW_IS_LOCAL | SW_EXITS) || op == SW_OP_TENSOR_COPY ||
            op == SW_OP_TENSORMAP_REPLACE)
            continue;
        for (const sw_spelling *spelling = row->spellings; spelling->name; spelling++) {
            size_t length = prefix_length(mnemonic, spelling->name);
            bool fits = row->suffix ? length >= best && length && has_word(mnemonic + length, row->suffix)
                                    : length > best;
            if (!fits || (sw_op_is(op, SW_IS_ACCESS) && spelling->variant != SW_PROXY_GENERIC))
                continue;
            best = length;
            take_row(op, step, least_operands);
            if (op != SW_OP_FENCE)
                step->proxy = (uint8_t)spelling->variant;
            else if (spelling->variant)
                step->order = (uint8_t)spelling->variant;
        }
    }
    return best;
}

static size_t find_instruction(const char *mnemonic, sw_decoded_step *step, uint32_t *least_operands)
{
    size_t best = 0, found = SW_DO_TABLE, unused;
    for (size_t i = 0; i < SW_COUNT(instructions); i++)
        if ((unused = prefix_length(mnemonic, instructions[i].spelling)) > best) {
            best = unused;
            found = i;
        }
    *step = (sw_decoded_step){ 0 };
    if (instructions[found].unit == SW_UNIT_MEMORY)
        take_row(found == SW_DO_LDU       ? SW_OP_LOAD
                 : found == SW_DO_TENSOR  ? SW_OP_TENSOR_COPY
                 : found == SW_DO_REPLACE ? SW_OP_TENSORMAP_REPLACE
                                          : SW_OP_BAR_SYNC,
                 step, least_operands);
    step->unit = (uint8_t)instructions[found].unit;
    step->operation = (uint8_t)found;
    step->has_result = instructions[found].has_result;
    *least_operands = instructions[found].least_operands;
    return step->unit == SW_UNIT_NOTHING ? strlen(mnemonic)
                                         : find_in_table(mnemonic, best, step, least_operands);
}

/* What the qualifiers imply. False if they make no instruction. */
static bool complete(const char *mnemonic, sw_decoded_step *step)
{
    if (step->has & SW_MOD_VOLATILE) { /* PTX ISA 8.4.2 */
        step->order = SW_ORDER_RELAXED;
        step->scope = SW_SCOPE_SYS;
    }
    if (step->has & SW_MOD_HIGH) /* .hi is also "higher" */
        step->comparison = SW_IF_GREATER;
    if (prefix_length(mnemonic, "bar"))
        step->has |= SW_MOD_ALIGNED;
    if (sw_step_is_op(step, SW_OP_TENSOR_COPY)) {
        step->has |= SW_MOD_TENSOR;
        step->proxy = SW_PROXY_ASYNC;
    }
    if (step->unit == SW_UNIT_INTEGER && sw_type_is_float(step->type) && step->operation != SW_DO_MOV)
        step->unit = SW_UNIT_FLOAT;
    step->vector = step->vector ? step->vector : 1;
    if (sw_step_is(step, SW_IS_ACCESS) || sw_step_is_op(step, SW_OP_BULK_REDUCE))
        return step->type.bits >= 8 || step->has & SW_MOD_TENSOR;
    if (step->unit == SW_UNIT_FLOAT)
        return sw_type_is_float(step->type);
    bool needs_two = step->operation == SW_DO_SET || step->operation == SW_DO_SLCT ||
                     step->operation == SW_DO_CVT || step->operation == SW_DO_CVT_PACK;
    if (step->unit == SW_UNIT_INTEGER || step->unit == SW_UNIT_CONVERT || step->unit == SW_UNIT_WARP)
        return step->operation == SW_DO_ELECT ||
               (step->type.kind && (!needs_two || step->from.kind) && step->from.bits <= 64 &&
                (step->type.bits <= 64 || step->operation == SW_DO_MOV));
    return true;
}

bool sw_mnemonic_decode(const char *mnemonic, sw_decoded_step *step, uint32_t *least_operands)
{
    const char *at = mnemonic + find_instruction(mnemonic, step, least_operands);
    const char *suffix = step->unit == SW_UNIT_MEMORY ? sw_ops[step->op].suffix : NULL;
    if (at == mnemonic)
        return false;
    for (size_t length; *at; at += length + 1) {
        char word[48] = "";
        length = strcspn(at + 1, ".");
        memcpy(word, at + 1, length < sizeof word ? length : 0);
        if (!(suffix && strcmp(word, suffix) == 0) && !read_qualifier(word, step))
            return false;
    }
    return complete(mnemonic, step);
}
