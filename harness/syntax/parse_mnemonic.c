/* Mnemonics and their qualifiers. Defaults are those of the PTX ISA's pages on ld, st, atom, red and
 * membar/fence. */

#include "syntax/parser.h"

#include <string.h>
#include <strings.h>

/* Kinds of qualifier beyond those of the table: membar's own name for a scope. */
enum { LEVEL = 1 << 30, HINTS = SW_TAKES_CACHE_HINT | SW_TAKES_FLOW_HINT | SW_TAKES_COPY_HINT };

/* Values of qualifiers that their enumerations lack. */
enum { VOLATILE = SW_ORDER_SC + 1, COMPARE_AND_SWAP = SW_ALU_DEC + 1 };

typedef struct {
    const char *name;
    unsigned kind;
    int value;
} qualifier;

/* The scopes are in sw_scope_spellings. */
static const qualifier qualifiers[] = {
    { "relaxed", SW_TAKES_ORDER, SW_ORDER_RELAXED },
    { "acquire", SW_TAKES_ORDER, SW_ORDER_ACQUIRE },
    { "release", SW_TAKES_ORDER, SW_ORDER_RELEASE },
    { "acq_rel", SW_TAKES_ORDER, SW_ORDER_ACQ_REL },
    { "weak", SW_TAKES_ORDER, SW_ORDER_WEAK },
    { "sc", SW_TAKES_ORDER, SW_ORDER_SC },
    { "seq_cst", SW_TAKES_ORDER, SW_ORDER_SC },
    { "volatile", SW_TAKES_ORDER, VOLATILE },
    { "gl", LEVEL, SW_SCOPE_GPU },
    { "add", SW_TAKES_ALU, SW_ALU_ADD },
    { "sub", SW_TAKES_ALU, SW_ALU_SUB },
    { "mul", SW_TAKES_ALU, SW_ALU_MUL },
    { "div", SW_TAKES_ALU, SW_ALU_DIV },
    { "and", SW_TAKES_ALU, SW_ALU_AND },
    { "or", SW_TAKES_ALU, SW_ALU_OR },
    { "xor", SW_TAKES_ALU, SW_ALU_XOR },
    { "min", SW_TAKES_ALU, SW_ALU_MIN },
    { "max", SW_TAKES_ALU, SW_ALU_MAX },
    { "inc", SW_TAKES_ALU, SW_ALU_INC },
    { "dec", SW_TAKES_ALU, SW_ALU_DEC },
    { "exch", SW_TAKES_ALU, SW_ALU_MOV },
    { "cas", SW_TAKES_ALU, COMPARE_AND_SWAP },
    { "b8", SW_TAKES_TYPE, 8 },
    { "b16", SW_TAKES_TYPE, 16 },
    { "b32", SW_TAKES_TYPE, 32 },
    { "b64", SW_TAKES_TYPE, 64 },
    { "b128", SW_TAKES_TYPE, 128 },
    { "u8", SW_TAKES_TYPE, 8 },
    { "u16", SW_TAKES_TYPE, 16 },
    { "u32", SW_TAKES_TYPE, 32 },
    { "u64", SW_TAKES_TYPE, 64 },
    { "s8", SW_TAKES_TYPE, 8 },
    { "s16", SW_TAKES_TYPE, 16 },
    { "s32", SW_TAKES_TYPE, 32 },
    { "s64", SW_TAKES_TYPE, 64 },
    { "f32", SW_TAKES_TYPE, 32 },
    { "f64", SW_TAKES_TYPE, 64 },
    { "global", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_WRITTEN_GLOBAL },
    { "shared", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_WRITTEN_SHARED },
    { "shared::cta", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_WRITTEN_SHARED },
    { "shared::cluster", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_WRITTEN_SHARED_CLUSTER },
    { "local", SW_TAKES_SPACE, SW_WRITTEN_LOCAL },
    { "generic", SW_TAKES_PROXY, SW_PROXY_GENERIC },
    { "constant", SW_TAKES_PROXY, SW_PROXY_CONSTANT },
    { "surface", SW_TAKES_PROXY, SW_PROXY_SURFACE },
    { "texture", SW_TAKES_PROXY, SW_PROXY_TEXTURE },
    { "async", SW_TAKES_PROXY, SW_PROXY_ASYNC },
    { "alias", SW_TAKES_PROXY, SW_PROXY_ALIAS },
    { "read", SW_TAKES_READ, 0 },
    { "bulk_group", SW_TAKES_COPY_HINT, 0 },
    { "mbarrier::complete_tx::bytes", SW_TAKES_COPY_HINT, 0 },
    { "aligned", SW_TAKES_FLOW_HINT, 0 },
    { "uni", SW_TAKES_FLOW_HINT, 0 },
    { "ca", SW_TAKES_CACHE_HINT, 0 },
    { "cg", SW_TAKES_CACHE_HINT, 0 },
    { "cs", SW_TAKES_CACHE_HINT, 0 },
    { "cv", SW_TAKES_CACHE_HINT, 0 },
    { "lu", SW_TAKES_CACHE_HINT, 0 },
    { "wb", SW_TAKES_CACHE_HINT, 0 },
    { "wt", SW_TAKES_CACHE_HINT, 0 },
};

/* What people write that the language lacks. A qualifier starts with its dot. */
static const struct {
    const char *name, *advice;
} refusals[] = {
    { "setp", "write a comparison and its branch as one line, such as 'bne r0, 1, LC0'" },
    { "barrier.cluster", "write the arrive and the wait as one 'bar.cluster.sync'" },
    { "bar.red", "write 'bar.cta.sync N'" },
    { "mbarrier", "an mbarrier is named by one cp.async.bulk, and waited for with 'mbarrier.wait m'" },
    { "cp", "the only asynchronous copy is cp.async.bulk" },
    { "sem", "write sem.acquire or sem.release, then the scope" },
    { "load", "write 'ld'" },
    { "store", "write 'st'" },
    { "__threadfence", "write 'fence.sc.gpu'" },
    { "__syncthreads", "write 'bar.cta.sync 0'" },
    { "__syncwarp", "write 'bar.warp.sync'" },
    { ".warp", "a warp is not a scope, and the narrowest is cta" },
    { ".wavefront", "a wavefront is not a scope, and the narrowest is cta" },
    { ".thread", "the narrowest scope is cta" },
    { ".grid", "the scope that covers a grid is gpu" },
    { ".gl", "it belongs to membar, and the scope is otherwise spelt gpu" },
    { ".host", "the scope that includes the host is sys" },
    { ".consume", "write acquire" },
    { ".nc", "the memory model does not cover non-coherent loads" },
    { ".mmio", "memory-mapped I/O is not modelled" },
    { ".v2", "write a vector access as one access for each element" },
    { ".v4", "write a vector access as one access for each element" },
};

/* A mnemonic being read. */
typedef struct {
    sw_scanner *scan;
    const char *name;
    const char *operands;
    unsigned takes;
    sw_instruction *instruction;
    sw_instruction_note *note;
    unsigned given; /* kinds of qualifier */
    char type;      /* the letter of the type: b, u, s or f */
} mnemonic;

static bool starts_with_name(sw_word word, const char *name)
{
    if ((*word.text | ' ') != (*name | ' '))
        return false;
    size_t length = strlen(name);
    return length <= (size_t)word.length && strncasecmp(word.text, name, length) == 0 &&
           (length == (size_t)word.length || word.text[length] == '.');
}

static const char *advice_for(sw_word word)
{
    for (size_t i = 0; i < SW_COUNT(refusals); i++)
        if (starts_with_name(word, refusals[i].name))
            return refusals[i].advice;
    return NULL;
}

/* The word with its dots and double colons. */
static sw_word peek_dotted(const sw_scanner *scan)
{
    enum { LONGEST = 200 };
    sw_scanner ahead = *scan;
    for (int joint = 1; joint && ahead.at - scan->at < LONGEST; ahead.at += joint) {
        ahead.at += sw_scan_peek(&ahead).length;
        joint = ahead.at[0] == '.' ? 1 : ahead.at[0] == ':' && ahead.at[1] == ':' ? 2 : 0;
    }
    return (sw_word){ scan->at, (int)(ahead.at - scan->at) };
}

/* The length of the part that starts at `from`, up to the next dot. */
static int part_length(sw_word word, int from)
{
    const char *dot = memchr(word.text + from, '.', (size_t)(word.length - from));
    return dot ? (int)(dot - word.text) - from : word.length - from;
}

static sw_status refuse_mnemonic(sw_scanner *scan, sw_word word)
{
    if (*scan->at == '@')
        return sw_scan_fail(scan, scan->at, "predicates are not supported: %s", refusals[0].advice);
    if (word.length == 0)
        return sw_scan_expected(scan, "an instruction");
    sw_guess guess = { .word = word };
    for (int end = 0; end < word.length; end++) {
        end += part_length(word, end);
        guess.word.length = end;
        for (size_t op = 0; op < sw_op_count; op++)
            for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name; spelling++)
                sw_guess_consider(&guess, spelling->name);
    }
    const char *advice = advice_for(word);
    if (advice)
        return sw_scan_fail(scan, word.text, "'%.*s' is not supported: %s", SW_WORD(word), advice);
    guess.word = word;
    sw_guess_consider(&guess, "exists");
    sw_guess_consider(&guess, "forall");
    return sw_scan_fail(scan, word.text, "unknown instruction '%.*s'%s", SW_WORD(word), guess.hint);
}

static sw_status refuse_qualifier(const mnemonic *in, sw_word word)
{
    const char *advice = advice_for((sw_word){ word.text - 1, word.length + 1 });
    if (advice)
        return sw_scan_fail(in->scan, word.text, "'.%.*s' is not supported: %s", SW_WORD(word), advice);
    sw_guess guess = { .word = word };
    bool lacks_scope = in->takes & ~in->given & SW_TAKES_SCOPE;
    for (const sw_scope_spelling *scope = sw_scope_spellings; lacks_scope && scope->name; scope++)
        sw_guess_consider(&guess, scope->name);
    for (size_t i = 0; i < SW_COUNT(qualifiers); i++)
        if (qualifiers[i].kind & in->takes & ~in->given)
            sw_guess_consider(&guess, qualifiers[i].name);
    sw_test_scope scope;
    bool is_scope = guess.hint[0] && sw_test_scope_find(strchr(guess.hint, '\'') + 1,
                                                        strcspn(strchr(guess.hint, '\'') + 1, "'"), &scope);
    bool may_be_scope = is_scope || (lacks_scope && !guess.hint[0]);
    return sw_scan_fail(in->scan, word.text, "unknown %s '%.*s' in %s%s%s",
                        may_be_scope ? "scope" : "qualifier", SW_WORD(word), in->name, guess.hint,
                        may_be_scope ? " (the scopes are cta, cluster, gpu and sys)" : "");
}

static bool find_qualifier(sw_word word, qualifier *out)
{
    sw_test_scope scope;
    if (sw_test_scope_find(word.text, (size_t)word.length, &scope)) {
        *out = (qualifier){ "", SW_TAKES_SCOPE, (int)scope };
        return true;
    }
    for (size_t i = 0; i < SW_COUNT(qualifiers); i++) {
        if (sw_word_is_keyword(word, qualifiers[i].name)) {
            *out = qualifiers[i];
            return true;
        }
    }
    *out = (qualifier){ "", SW_TAKES_CACHE_HINT, 0 };
    return strncasecmp(word.text, "L1::", 4) == 0 || strncasecmp(word.text, "L2::", 4) == 0;
}

static void apply_qualifier(mnemonic *in, unsigned kind, qualifier found)
{
    sw_instruction *instruction = in->instruction;
    if (kind == SW_TAKES_ORDER) {
        instruction->is_volatile = found.value == VOLATILE;
        instruction->order = instruction->is_volatile ? SW_ORDER_RELAXED : (sw_test_order)found.value;
    } else if (kind == SW_TAKES_SCOPE) {
        instruction->scope = (sw_test_scope)found.value;
    } else if (kind == SW_TAKES_TYPE) {
        instruction->width = (unsigned)found.value;
        in->type = found.name[0];
    } else if (kind == SW_TAKES_SPACE) {
        in->note->space = (sw_written_space)found.value;
    } else if (kind == SW_TAKES_ALU && found.value == COMPARE_AND_SWAP) {
        instruction->op = SW_OP_CAS;
    } else if (kind == SW_TAKES_ALU) {
        instruction->alu = (sw_alu)found.value;
    } else if (kind == SW_TAKES_PROXY) {
        instruction->proxy = (sw_proxy)found.value;
    } else if (kind == SW_TAKES_READ) {
        instruction->reads_only = true;
    }
}

static sw_status parse_qualifier(mnemonic *in, sw_word word)
{
    qualifier found;
    if (!find_qualifier(word, &found) || (found.kind == LEVEL && !(in->takes & LEVEL)))
        return refuse_qualifier(in, word);
    unsigned kind = (found.kind == LEVEL ? SW_TAKES_SCOPE : found.kind) & in->takes;
    if (!kind)
        return sw_scan_fail(in->scan, word.text, "%s does not take '.%.*s'", in->name, SW_WORD(word));
    if (kind & in->given & ~(unsigned)HINTS)
        return sw_scan_fail(in->scan, word.text, "'.%.*s' conflicts with an earlier qualifier",
                            SW_WORD(word));
    in->given |= kind;
    apply_qualifier(in, kind, found);
    return SW_OK;
}

static sw_status settle_order(const mnemonic *in)
{
    sw_instruction *instruction = in->instruction;
    const char *where = in->note->where, *name = in->name;
    bool is_plain_access = sw_op_takes_order(instruction->op, SW_ORDER_WEAK);
    if (instruction->is_volatile && (!is_plain_access || in->given & SW_TAKES_SCOPE))
        return sw_scan_fail(in->scan, where,
                            "only a load or store can be volatile, and it then takes no scope");
    if (instruction->order == SW_ORDER_SC && !sw_op_is(instruction->op, SW_IS_MEMORY_FENCE))
        return sw_scan_fail(in->scan, where,
                            "only a fence can be sc: write a seq_cst access as fence.sc, then "
                            "ld.acquire, st.relaxed or atom.acquire");
    if (!sw_op_takes_order(instruction->op, instruction->order))
        return sw_scan_fail(in->scan, where, "%s cannot be %s", name, sw_test_order_name(instruction->order));
    if (instruction->order == SW_ORDER_WEAK && in->given & SW_TAKES_SCOPE)
        return sw_scan_fail(in->scan, where, "a weak access has no scope: add an order, as in %s.relaxed.%s",
                            name, sw_test_scope_name(instruction->scope));
    if (in->given & SW_TAKES_SCOPE || instruction->order == SW_ORDER_WEAK)
        return SW_OK;
    instruction->scope = instruction->is_volatile ? SW_SCOPE_SYS : SW_SCOPE_GPU;
    if (instruction->is_volatile || in->takes & SW_TAKES_ALU)
        return SW_OK;
    return sw_scan_fail(in->scan, where, "%s needs a scope here: .cta, .cluster, .gpu or .sys", name);
}

static sw_status settle_type(const mnemonic *in)
{
    sw_instruction *instruction = in->instruction;
    sw_op op = instruction->op;
    bool only_moves = !sw_op_is(op, SW_BRANCHES) && instruction->alu == SW_ALU_MOV;
    bool has_sign = instruction->alu == SW_ALU_DIV || instruction->alu == SW_ALU_MIN ||
                    instruction->alu == SW_ALU_MAX || instruction->compare >= SW_CMP_LT;
    if (in->type == 'f' && !only_moves)
        return sw_scan_fail(in->scan, in->note->where, "floating-point arithmetic is not supported");
    if (in->type == 's' && instruction->width < 32 && op != SW_OP_STORE)
        return sw_scan_fail(in->scan, in->note->where,
                            "values of 8 and 16 bits are unsigned here: write .u%u", instruction->width);
    if (instruction->width == 128 && (!only_moves || sw_op_is(op, SW_COMPUTES)))
        return sw_scan_fail(in->scan, in->note->where,
                            "only ld, st, atom.exch and atom.cas can be 128 bits wide");
    instruction->is_unsigned = has_sign && in->type == 'u';
    in->note->has_width = in->given & SW_TAKES_TYPE;
    if (sw_op_is(op, SW_IS_LOCAL) && !in->note->has_width)
        instruction->width = 0;
    return SW_OK;
}

static sw_status settle(const mnemonic *in)
{
    const sw_instruction *instruction = in->instruction;
    const char *where = in->note->where;
    unsigned missing = in->takes & ~in->given;
    if (missing & SW_TAKES_ALU)
        return sw_scan_fail(in->scan, where, "%s needs an operation, such as .add", in->name);
    if (in->takes & SW_TAKES_ALU && *in->operands != 'r' && instruction->alu == SW_ALU_MOV)
        return sw_scan_fail(in->scan, where, "%s returns nothing, so it has no exch or cas: write atom",
                            in->name);
    if (missing & SW_TAKES_PROXY)
        return sw_scan_fail(in->scan, where, "%s needs .alias, .async, .constant, .surface or .texture",
                            in->name);
    if (in->given & SW_TAKES_PROXY && in->given & SW_TAKES_SPACE && instruction->proxy != SW_PROXY_ASYNC)
        return sw_scan_fail(in->scan, where,
                            "of the proxy fences, only fence.proxy.async takes a state space");
    SW_TRY(settle_type(in));
    return in->takes & SW_TAKES_SCOPE ? settle_order(in) : SW_OK;
}

/* Start the instruction whose spelling is the longest that the word begins with. */
static bool find_spelling(mnemonic *in, sw_word word)
{
    for (sw_op op = 0; op < sw_op_count; op++) {
        for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name; spelling++) {
            if (!starts_with_name(word, spelling->name) ||
                (in->name && strlen(in->name) >= strlen(spelling->name)))
                continue;
            *in->instruction = sw_instruction_spelt(op, spelling);
            in->name = spelling->name;
            in->operands = sw_spelling_operands(op, spelling);
            in->takes = sw_ops[op].qualifiers;
        }
    }
    if (in->name && in->instruction->order == SW_ORDER_SC)
        in->takes = SW_TAKES_SCOPE | LEVEL;
    if (in->name && strcmp(in->operands, "l") == 0) /* it compares nothing */
        in->takes &= ~(unsigned)SW_TAKES_TYPE;
    return in->name != NULL;
}

sw_status sw_parse_mnemonic(sw_scanner *scan, sw_instruction *instruction, sw_instruction_note *note,
                            const char **operands)
{
    sw_word word = peek_dotted(scan);
    mnemonic in = { .scan = scan, .instruction = instruction, .note = note };
    if (!find_spelling(&in, word))
        return refuse_mnemonic(scan, word);
    for (int at = (int)strlen(in.name) + 1; at <= word.length; at += part_length(word, at) + 1)
        SW_TRY(parse_qualifier(&in, (sw_word){ word.text + at, part_length(word, at) }));
    SW_TRY(settle(&in));
    *operands = sw_spelling_operands(instruction->op, sw_instruction_spelling(instruction));
    sw_scan_move(scan, word.text + word.length);
    return SW_OK;
}
