/* Mnemonics and their qualifiers. Defaults are those of the PTX ISA's pages on ld, st, atom, red and
 * membar/fence. */

#include "syntax/parser.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

/* Kinds of qualifier beyond those of the table: membar's own name for a scope. */
enum {
    LEVEL = 1 << 30,
    HINTS = SW_TAKES_CACHE_HINT | SW_TAKES_FLOW_HINT | SW_TAKES_COPY_HINT | SW_TAKES_OBJECT_TYPE
};

enum { VOLATILE = SW_ORDER_SC + 1 }; /* as if it were an order */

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
    { "cas", SW_TAKES_ALU, SW_ALU_MOV }, /* where it is allowed, it is a row's suffix */
    { "b8", SW_TAKES_TYPE, 8 },
    { "b16", SW_TAKES_TYPE, 16 },
    { "b32", SW_TAKES_TYPE, 32 },
    { "b64", SW_TAKES_TYPE | SW_TAKES_OBJECT_TYPE, 64 },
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
    { "f16", SW_TAKES_TYPE, 16 },
    { "bf16", SW_TAKES_TYPE, 16 },
    { "f16x2", SW_TAKES_TYPE, 32 },
    { "bf16x2", SW_TAKES_TYPE, 32 },
    { "pred", SW_TAKES_TYPE, 32 },
    { "noftz", SW_TAKES_CACHE_HINT | SW_TAKES_COPY_HINT, 0 }, /* 16-bit floats never flush */
    { "b1024", SW_TAKES_OBJECT_TYPE, 0 },
    { "v2", SW_TAKES_VECTOR, 2 },
    { "v4", SW_TAKES_VECTOR, 4 },
    { "tile", SW_TAKES_COPY_HINT, 0 },
    { "tensormap::generic", SW_TAKES_COPY_HINT, 0 },
    { "sync", SW_TAKES_FLOW_HINT, 0 },
    { "global", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_IN_GLOBAL },
    { "shared", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_IN_SHARED },
    { "shared::cta", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_IN_SHARED },
    { "shared::cluster", SW_TAKES_SPACE | SW_TAKES_COPY_HINT, SW_IN_SHARED_CLUSTER },
    { "local", SW_TAKES_SPACE, SW_IN_LOCAL },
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
    { "setp", "the comparisons are setp.eq, ne, lt, le, gt and ge" },
    { "selp", "write a mov, and then another with a predicate" },
    { "cvt", "a register takes the width of what writes it: write mov" },
    { "mapa", "declare the other block's location, as in 'x @ shared cta 1;', and name it" },
    { "barrier.cluster", "write barrier.cluster.arrive, and then barrier.cluster.wait" },
    { "bar.red", "write 'bar.cta.sync N'" },
    { "tensormap.replace", "the one field that can be edited is .tile.global_address" },
    { "sem", "write sem.acquire or sem.release, then the scope" },
    { "griddepcontrol", "write griddepcontrol.wait or griddepcontrol.launch_dependents" },
    { "cudaStreamSynchronize", "write 'stream.sync s0'" },
    { "cudaDeviceSynchronize", "write 'device.sync'" },
    { "cudaEventRecord", "write 'event.record e, s0'" },
    { "cudaStreamWaitEvent", "write 'event.wait e, s1'" },
    { "cudaMemcpyAsync", "write 'memcpy dst, src, s0'" },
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
    { ".v8", "a vector has 2 or 4 elements" },
    { ".tensor", "the one tensor copy is cp.async.bulk.tensor.1d, from global to shared memory" },
};

/* A mnemonic being read. */
typedef struct {
    sw_scanner *scan;
    const char *name;
    unsigned takes;
    sw_instruction *instruction;
    sw_instruction_note *note;
    unsigned given;   /* kinds of qualifier */
    const char *type; /* as written, or "" */
} mnemonic;

static bool starts_with_name(sw_word word, const char *name)
{
    if (word.length < 2 || (*word.text | ' ') != (*name | ' ') || (word.text[1] | ' ') != (name[1] | ' '))
        return false;
    int length = sw_word_prefix(word, name);
    return length == word.length || (length > 0 && word.text[length] == '.');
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
    if (word.length == 0)
        return sw_scan_expected(scan, "an instruction");
    sw_guess guess = { .word = word };
    sw_guess_consider(&guess, "exists");
    sw_guess_consider(&guess, "forall");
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
    for (unsigned left = sw_ops[in->instruction->op].flags; left; left &= left - 1)
        sw_guess_consider(&guess, sw_flag_name(left));
    sw_test_scope scope;
    bool is_scope = guess.hint[0] && sw_test_scope_find(strchr(guess.hint, '\'') + 1,
                                                        strcspn(strchr(guess.hint, '\'') + 1, "'"), &scope);
    bool may_be_scope = is_scope || (lacks_scope && !guess.hint[0]);
    return sw_scan_fail(in->scan, word.text, "unknown %s '%.*s' in %s%s%s",
                        may_be_scope ? "scope" : "qualifier", SW_WORD(word), in->name, guess.hint,
                        may_be_scope ? " (the scopes are cta, cluster, gpu and sys)" : "");
}

enum { INITIALS = 32 };

static unsigned initial_of(const char *word)
{
    return (unsigned char)*word % INITIALS;
}

/* The rows of `qualifiers` by first letter, as lists. Rows count from 1, and 0 ends a list. */
static uint8_t first_qualifier[INITIALS], next_qualifier[SW_COUNT(qualifiers) + 1];
_Static_assert(SW_COUNT(qualifiers) <= UINT8_MAX, "a row's number must fit a byte");

static void index_qualifiers(void)
{
    for (uint8_t row = SW_COUNT(qualifiers); row; row--) {
        uint8_t *list = &first_qualifier[initial_of(qualifiers[row - 1].name)];
        next_qualifier[row] = *list;
        *list = row;
    }
}

static bool find_qualifier(sw_word word, qualifier *out)
{
    for (uint8_t row = first_qualifier[initial_of(word.text)]; row; row = next_qualifier[row]) {
        if (sw_word_is_keyword(word, qualifiers[row - 1].name)) {
            *out = qualifiers[row - 1];
            return true;
        }
    }
    for (const sw_scope_spelling *scope = sw_scope_spellings; scope->name; scope++) {
        if (sw_word_is_keyword(word, scope->name)) {
            *out = (qualifier){ "", SW_TAKES_SCOPE, (int)scope->scope };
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
        in->type = found.name;
    } else if (kind == SW_TAKES_VECTOR) {
        instruction->vector = found.value;
    } else if (kind == SW_TAKES_SPACE) {
        in->note->space = (sw_state_space)found.value;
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
    const sw_op_info *row = &sw_ops[in->instruction->op];
    if (row->suffix && sw_word_is_keyword(word, row->suffix))
        return SW_OK;
    for (unsigned left = row->flags; left; left &= left - 1) {
        if (sw_word_is_keyword(word, sw_flag_name(left))) {
            in->instruction->flags |= left & -left;
            return SW_OK;
        }
    }
    if (sw_word_is_keyword(word, "aligned"))
        in->instruction->flags &= ~(unsigned)SW_FLAG_UNALIGNED;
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
    const char *where = in->note->where, *name = in->name, *suffix = sw_ops[instruction->op].suffix;
    bool is_plain_access = sw_op_takes_order(instruction->op, SW_ORDER_WEAK);
    if (instruction->is_volatile && (!is_plain_access || in->given & SW_TAKES_SCOPE))
        return sw_scan_fail(in->scan, where,
                            "only a load or store can be volatile, and it then takes no scope");
    if (instruction->order == SW_ORDER_SC && !sw_op_is(instruction->op, SW_IS_MEMORY_FENCE))
        return sw_scan_fail(in->scan, where,
                            "only a fence can be sc: write a seq_cst access as fence.sc, then "
                            "ld.acquire, st.relaxed or atom.acquire");
    if (in->takes & SW_TAKES_ORDER && !sw_op_takes_order(instruction->op, instruction->order))
        return sw_scan_fail(in->scan, where, "%s%s%s cannot be %s", name, suffix ? " with ." : "",
                            suffix ? suffix : "", sw_test_order_name(instruction->order));
    if (instruction->order == SW_ORDER_WEAK && in->given & SW_TAKES_SCOPE)
        return sw_scan_fail(in->scan, where, "a weak access has no scope: add an order, as in %s.relaxed.%s",
                            name, sw_test_scope_name(instruction->scope));
    if (in->given & SW_TAKES_SCOPE || instruction->order == SW_ORDER_WEAK || sw_ops[instruction->op].scopes)
        return SW_OK;
    instruction->scope = instruction->is_volatile ? SW_SCOPE_SYS : SW_SCOPE_GPU;
    if (instruction->is_volatile || sw_op_is_atomic(instruction->op))
        return SW_OK;
    return sw_scan_fail(in->scan, where, "%s needs a scope here: .cta, .cluster, .gpu or .sys", name);
}

static sw_status settle_float(const mnemonic *in)
{
    sw_instruction *instruction = in->instruction;
    sw_alu alu = instruction->alu;
    bool is_half = strstr(in->type, "f16");
    in->note->float_type = is_half                    ? (*in->type == 'b' ? SW_TYPE_BF16 : SW_TYPE_F16)
                           : instruction->width == 32 ? SW_TYPE_F32
                                                      : SW_TYPE_F64;
    if (alu == SW_ALU_MOV && !sw_op_is(instruction->op, SW_COMPARES)) {
        in->note->float_type = strchr(in->type, 'x') ? SW_TYPE_INTEGER : in->note->float_type;
        return SW_OK;
    }
    if (!(in->takes & SW_TAKES_ALU) || instruction->op == SW_OP_ASYNC_RED ||
        (alu != SW_ALU_ADD && !(is_half && (alu == SW_ALU_MIN || alu == SW_ALU_MAX))))
        return sw_scan_fail(
            in->scan, in->note->where,
            "the only floating-point arithmetic is an atomic's add, and its min and max of 16-bit floats");
    instruction->type = in->note->float_type;
    instruction->flags |= strchr(in->type, 'x') ? SW_FLAG_PACKED : 0U;
    return SW_OK;
}

static sw_status settle_type(const mnemonic *in)
{
    sw_instruction *instruction = in->instruction;
    sw_op op = instruction->op;
    const char *where = in->note->where;
    bool only_moves = !sw_op_is(op, SW_COMPARES) && instruction->alu == SW_ALU_MOV;
    bool has_sign = instruction->alu == SW_ALU_DIV || instruction->alu == SW_ALU_MIN ||
                    instruction->alu == SW_ALU_MAX || instruction->compare >= SW_CMP_LT;
    if (strchr(in->type, 'f'))
        SW_TRY(settle_float(in));
    if (*in->type == 's' && instruction->width < 32 && op != SW_OP_STORE)
        return sw_scan_fail(in->scan, where, "values of 8 and 16 bits are unsigned here: write .u%u",
                            instruction->width);
    if (instruction->width == 128 && (!only_moves || !sw_op_is(op, SW_IS_ACCESS)))
        return sw_scan_fail(in->scan, where, "only ld, st, atom.exch and atom.cas can be 128 bits wide");
    if (instruction->vector * (int)instruction->width > 128)
        return sw_scan_fail(in->scan, where, "a vector has at most 128 bits");
    if (instruction->vector && sw_op_is_atomic(op) && !instruction->type)
        return sw_scan_fail(in->scan, where, "a vector atomic is of floats, as in red.add.v2.f32");
    instruction->is_unsigned =
        (has_sign && *in->type == 'u') || (instruction->alu == SW_ALU_SHR && *in->type && *in->type != 's');
    in->note->has_width = in->given & SW_TAKES_TYPE;
    if (sw_op_is(op, SW_IS_LOCAL) && !in->note->has_width)
        instruction->width = 0;
    return SW_OK;
}

static sw_status settle(const mnemonic *in)
{
    sw_instruction *instruction = in->instruction;
    const char *where = in->note->where;
    unsigned missing = in->takes & ~in->given;
    if (missing & SW_TAKES_ALU)
        return sw_scan_fail(in->scan, where, "%s needs an operation, such as .add", in->name);
    if (in->takes & SW_TAKES_ALU && sw_op_is(instruction->op, SW_IS_REDUCTION) &&
        instruction->alu == SW_ALU_MOV)
        return sw_scan_fail(in->scan, where, "%s returns nothing, so it has no exch or cas: write atom",
                            in->name);
    if (missing & SW_TAKES_PROXY)
        return sw_scan_fail(in->scan, where, "%s needs .alias, .async, .constant, .surface or .texture",
                            in->name);
    if (in->given & SW_TAKES_PROXY && in->given & SW_TAKES_SPACE && instruction->proxy != SW_PROXY_ASYNC)
        return sw_scan_fail(in->scan, where,
                            "of the proxy fences, only fence.proxy.async takes a state space");
    if (in->given & SW_TAKES_PROXY)
        instruction->space = in->note->space;
    if (instruction->flags & SW_FLAG_GENERIC && in->given & SW_TAKES_SPACE)
        return sw_scan_fail(in->scan, where, "a generic address names no state space");
    SW_TRY(settle_type(in));
    return in->takes & (SW_TAKES_SCOPE | SW_TAKES_ORDER) ? settle_order(in) : SW_OK;
}

static bool has_part(sw_word word, const char *part)
{
    for (int at = 0; at <= word.length; at += part_length(word, at) + 1)
        if (sw_word_is_keyword((sw_word){ word.text + at, part_length(word, at) }, part))
            return true;
    return false;
}

/* The table's spellings by first letter, which saves reading the whole table for each instruction. */
typedef struct indexed_spelling {
    sw_op op;
    const sw_spelling *spelling;
    const struct indexed_spelling *next;
} indexed_spelling;

enum {
#define SW_OP(name, ...) ROW_##name,
#include "ir/ops.def"
#undef SW_OP
    ROWS
};
static const indexed_spelling *by_initial[INITIALS];

static void index_spellings(void)
{
    static indexed_spelling entries[ROWS * SW_MAX_SPELLINGS];
    indexed_spelling *entry = entries;
    for (sw_op op = 0; op < sw_op_count; op++) {
        for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name; spelling++) {
            const indexed_spelling **list = &by_initial[initial_of(spelling->name)];
            *entry = (indexed_spelling){ op, spelling, *list };
            *list = entry++;
        }
    }
}

/* Start the instruction whose spelling is the longest that the word begins with. Of rows that share it, one
 * whose suffix is there goes first. */
static bool find_spelling(mnemonic *in, sw_word word)
{
    size_t best = 0;
    const indexed_spelling *found = NULL;
    for (const indexed_spelling *at = by_initial[initial_of(word.text)]; at; at = at->next) {
        const char *suffix = sw_ops[at->op].suffix;
        if (!starts_with_name(word, at->spelling->name) || (suffix && !has_part(word, suffix)))
            continue;
        size_t rank = 2 * strlen(at->spelling->name) + (suffix != NULL);
        if (rank >= best) { /* the list runs from the table's end, and the first row wins a tie */
            best = rank;
            found = at;
        }
    }
    if (!found)
        return false;
    *in->instruction = sw_instruction_spelt(found->op, found->spelling);
    in->name = found->spelling->name;
    in->takes = sw_ops[found->op].qualifiers;
    if (in->instruction->order == SW_ORDER_SC)
        in->takes = SW_TAKES_SCOPE | LEVEL;
    if (sw_op_is(in->instruction->op, SW_BRANCHES) && in->instruction->compare == SW_CMP_ALWAYS)
        in->takes &= ~(unsigned)SW_TAKES_TYPE;
    if (strncmp(in->name, "barrier", strlen("barrier")) == 0)
        in->instruction->flags = SW_FLAG_UNALIGNED;
    return true;
}

static void index_tables(void)
{
    index_spellings();
    index_qualifiers();
}

sw_status sw_parse_mnemonic(sw_scanner *scan, sw_instruction *instruction, sw_instruction_note *note)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_tables);
    sw_word word = peek_dotted(scan);
    mnemonic in = { .scan = scan, .instruction = instruction, .note = note, .type = "" };
    if (!find_spelling(&in, word))
        return refuse_mnemonic(scan, word);
    for (int at = (int)strlen(in.name) + 1, length; at <= word.length; at += length + 1) {
        length = part_length(word, at);
        SW_TRY(parse_qualifier(&in, (sw_word){ word.text + at, length }));
    }
    SW_TRY(settle(&in));

    sw_scan_move(scan, word.text + word.length);
    return SW_OK;
}
