/* Mnemonics and their qualifiers. Defaults are those of the PTX ISA's pages on ld, st, atom, red and
 * membar/fence. */

#include "syntax/parser.h"

#include <string.h>
#include <strings.h>

/* Kinds of qualifier. An instruction takes at most one of each, other than hints. */
enum {
    ORDER = 1 << 0,
    SCOPE = 1 << 1,
    TYPE = 1 << 2,
    SPACE = 1 << 3,
    ALU = 1 << 4,
    PROXY = 1 << 5,
    CACHE_HINT = 1 << 6, /* PTX ISA, "Cache Operators": these do not change the memory model's answer */
    FLOW_HINT = 1 << 7,
    COPY_HINT = 1 << 8, /* the operands' placements say the same */
    LEVEL = 1 << 9,
    READ = 1 << 10,
    HINTS = CACHE_HINT | FLOW_HINT | COPY_HINT,
    ACCESS = ORDER | SCOPE | TYPE | SPACE | CACHE_HINT,
    PRIMITIVE = ORDER | SCOPE | SPACE,
};

/* Values of qualifiers that their enumerations lack. */
enum { VOLATILE = SW_ORDER_SC + 1, COMPARE_AND_SWAP = SW_ALU_DEC + 1 };

typedef struct {
    const char *name;
    sw_op op;
    unsigned takes;
    const char *operands;
    int variant; /* the proxy of an access, the alu of a computation or the comparison of a branch */
} mnemonic;

/* A name comes before any that it starts with. */
static const mnemonic mnemonics[] = {
    { "ld", SW_OP_LOAD, ACCESS, "rx", SW_PROXY_GENERIC },
    { "st", SW_OP_STORE, ACCESS, "xa", SW_PROXY_GENERIC },
    { "fence.proxy", SW_OP_PROXY_FENCE, PROXY | SPACE, "", 0 },
    { "fence", SW_OP_FENCE, ORDER | SCOPE, "", 0 },
    { "atom", SW_OP_ATOM, ACCESS | ALU, "rxa", SW_PROXY_GENERIC },
    { "red", SW_OP_RED, ACCESS | ALU, "xa", SW_PROXY_GENERIC },
    { "cold", SW_OP_LOAD, ACCESS, "rx", SW_PROXY_CONSTANT },
    { "tld", SW_OP_LOAD, ACCESS, "rx", SW_PROXY_TEXTURE },
    { "suld", SW_OP_LOAD, ACCESS, "rx", SW_PROXY_SURFACE },
    { "sust", SW_OP_STORE, ACCESS, "xa", SW_PROXY_SURFACE },
    { "suatom", SW_OP_ATOM, ACCESS | ALU, "rxa", SW_PROXY_SURFACE },
    { "sured", SW_OP_RED, ACCESS | ALU, "xa", SW_PROXY_SURFACE },
    { "membar.proxy", SW_OP_PROXY_FENCE, PROXY | SPACE, "", 0 },
    { "membar", SW_OP_FENCE, SCOPE | LEVEL, "", 0 },
    { "sem.acquire", SW_OP_SEM_ACQUIRE, PRIMITIVE, "x", 0 },
    { "sem.release", SW_OP_SEM_RELEASE, PRIMITIVE, "x", 0 },
    { "lock", SW_OP_LOCK, PRIMITIVE, "x", 0 },
    { "unlock", SW_OP_UNLOCK, PRIMITIVE, "x", 0 },
    { "bar.cta.sync", SW_OP_BAR_SYNC, FLOW_HINT, "i", 0 },
    { "bar.sync", SW_OP_BAR_SYNC, FLOW_HINT, "i", 0 },
    { "barrier.cta.sync", SW_OP_BAR_SYNC, FLOW_HINT, "i", 0 },
    { "barrier.sync", SW_OP_BAR_SYNC, FLOW_HINT, "i", 0 },
    { "bar.cta.arrive", SW_OP_BAR_ARRIVE, FLOW_HINT, "i", 0 },
    { "bar.arrive", SW_OP_BAR_ARRIVE, FLOW_HINT, "i", 0 },
    { "barrier.cta.arrive", SW_OP_BAR_ARRIVE, FLOW_HINT, "i", 0 },
    { "barrier.arrive", SW_OP_BAR_ARRIVE, FLOW_HINT, "i", 0 },
    { "bar.warp.sync", SW_OP_BAR_WARP, 0, "k", 0 },
    { "bar.cluster.sync", SW_OP_BAR_CLUSTER, FLOW_HINT, "", 0 },
    { "cp.async.bulk.commit_group", SW_OP_BULK_COMMIT, 0, "", 0 },
    { "cp.async.bulk.wait_group", SW_OP_BULK_WAIT, READ, "n", 0 },
    { "cp.async.bulk", SW_OP_BULK_COPY, COPY_HINT, "xs", SW_PROXY_ASYNC },
    { "mbarrier.wait", SW_OP_MBARRIER_WAIT, 0, "m", 0 },
    { "mov", SW_OP_COMPUTE, TYPE, "rb", SW_ALU_MOV },
    { "add", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_ADD },
    { "sub", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_SUB },
    { "mul.lo", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_MUL },
    { "mul", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_MUL },
    { "div", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_DIV },
    { "and", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_AND },
    { "or", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_OR },
    { "xor", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_XOR },
    { "min", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_MIN },
    { "max", SW_OP_COMPUTE, TYPE, "rab", SW_ALU_MAX },
    { "goto", SW_OP_BRANCH, 0, "l", SW_CMP_ALWAYS },
    { "bra", SW_OP_BRANCH, FLOW_HINT, "l", SW_CMP_ALWAYS },
    { "beq", SW_OP_BRANCH, TYPE, "abl", SW_CMP_EQ },
    { "bne", SW_OP_BRANCH, TYPE, "abl", SW_CMP_NE },
    { "blt", SW_OP_BRANCH, TYPE, "abl", SW_CMP_LT },
    { "ble", SW_OP_BRANCH, TYPE, "abl", SW_CMP_LE },
    { "bgt", SW_OP_BRANCH, TYPE, "abl", SW_CMP_GT },
    { "bge", SW_OP_BRANCH, TYPE, "abl", SW_CMP_GE },
};

typedef struct {
    const char *name;
    unsigned kind;
    int value;
} qualifier;

/* The scopes are in sw_scope_spellings. */
static const qualifier qualifiers[] = {
    { "relaxed", ORDER, SW_ORDER_RELAXED },
    { "acquire", ORDER, SW_ORDER_ACQUIRE },
    { "release", ORDER, SW_ORDER_RELEASE },
    { "acq_rel", ORDER, SW_ORDER_ACQ_REL },
    { "weak", ORDER, SW_ORDER_WEAK },
    { "sc", ORDER, SW_ORDER_SC },
    { "seq_cst", ORDER, SW_ORDER_SC },
    { "volatile", ORDER, VOLATILE },
    { "gl", LEVEL, SW_SCOPE_GPU },
    { "add", ALU, SW_ALU_ADD },
    { "sub", ALU, SW_ALU_SUB },
    { "mul", ALU, SW_ALU_MUL },
    { "div", ALU, SW_ALU_DIV },
    { "and", ALU, SW_ALU_AND },
    { "or", ALU, SW_ALU_OR },
    { "xor", ALU, SW_ALU_XOR },
    { "min", ALU, SW_ALU_MIN },
    { "max", ALU, SW_ALU_MAX },
    { "inc", ALU, SW_ALU_INC },
    { "dec", ALU, SW_ALU_DEC },
    { "exch", ALU, SW_ALU_MOV },
    { "cas", ALU, COMPARE_AND_SWAP },
    { "b8", TYPE, 8 },
    { "b16", TYPE, 16 },
    { "b32", TYPE, 32 },
    { "b64", TYPE, 64 },
    { "b128", TYPE, 128 },
    { "u8", TYPE, 8 },
    { "u16", TYPE, 16 },
    { "u32", TYPE, 32 },
    { "u64", TYPE, 64 },
    { "s8", TYPE, 8 },
    { "s16", TYPE, 16 },
    { "s32", TYPE, 32 },
    { "s64", TYPE, 64 },
    { "f32", TYPE, 32 },
    { "f64", TYPE, 64 },
    { "global", SPACE | COPY_HINT, SW_WRITTEN_GLOBAL },
    { "shared", SPACE | COPY_HINT, SW_WRITTEN_SHARED },
    { "shared::cta", SPACE | COPY_HINT, SW_WRITTEN_SHARED },
    { "shared::cluster", SPACE | COPY_HINT, SW_WRITTEN_SHARED_CLUSTER },
    { "local", SPACE, SW_WRITTEN_LOCAL },
    { "generic", PROXY, SW_PROXY_GENERIC },
    { "constant", PROXY, SW_PROXY_CONSTANT },
    { "surface", PROXY, SW_PROXY_SURFACE },
    { "texture", PROXY, SW_PROXY_TEXTURE },
    { "async", PROXY, SW_PROXY_ASYNC },
    { "alias", PROXY, SW_PROXY_ALIAS },
    { "read", READ, 0 },
    { "bulk_group", COPY_HINT, 0 },
    { "mbarrier::complete_tx::bytes", COPY_HINT, 0 },
    { "aligned", FLOW_HINT, 0 },
    { "uni", FLOW_HINT, 0 },
    { "ca", CACHE_HINT, 0 },
    { "cg", CACHE_HINT, 0 },
    { "cs", CACHE_HINT, 0 },
    { "cv", CACHE_HINT, 0 },
    { "lu", CACHE_HINT, 0 },
    { "wb", CACHE_HINT, 0 },
    { "wt", CACHE_HINT, 0 },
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
    const mnemonic *row;
    sw_instruction *instruction;
    sw_instruction_note *note;
    unsigned given; /* kinds of qualifier */
    char type;      /* the letter of the type: b, u, s or f */
} reading;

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
        for (size_t i = 0; i < SW_COUNT(mnemonics); i++)
            sw_guess_consider(&guess, mnemonics[i].name);
    }
    const char *advice = advice_for(word);
    if (advice)
        return sw_scan_fail(scan, word.text, "'%.*s' is not supported: %s", SW_WORD(word), advice);
    guess.word = word;
    sw_guess_consider(&guess, "exists");
    sw_guess_consider(&guess, "forall");
    return sw_scan_fail(scan, word.text, "unknown instruction '%.*s'%s", SW_WORD(word), guess.hint);
}

static sw_status refuse_qualifier(const reading *in, sw_word word)
{
    const char *advice = advice_for((sw_word){ word.text - 1, word.length + 1 });
    if (advice)
        return sw_scan_fail(in->scan, word.text, "'.%.*s' is not supported: %s", SW_WORD(word), advice);
    sw_guess guess = { .word = word };
    bool lacks_scope = in->row->takes & ~in->given & SCOPE;
    for (const sw_scope_spelling *scope = sw_scope_spellings; lacks_scope && scope->name; scope++)
        sw_guess_consider(&guess, scope->name);
    for (size_t i = 0; i < SW_COUNT(qualifiers); i++)
        if (qualifiers[i].kind & in->row->takes & ~in->given)
            sw_guess_consider(&guess, qualifiers[i].name);
    sw_test_scope scope;
    bool is_scope = guess.hint[0] && sw_test_scope_find(strchr(guess.hint, '\'') + 1,
                                                        strcspn(strchr(guess.hint, '\'') + 1, "'"), &scope);
    bool may_be_scope = is_scope || (lacks_scope && !guess.hint[0]);
    return sw_scan_fail(in->scan, word.text, "unknown %s '%.*s' in %s%s%s",
                        may_be_scope ? "scope" : "qualifier", SW_WORD(word), in->row->name, guess.hint,
                        may_be_scope ? " (the scopes are cta, cluster, gpu and sys)" : "");
}

static bool find_qualifier(sw_word word, qualifier *out)
{
    sw_test_scope scope;
    if (sw_test_scope_find(word.text, (size_t)word.length, &scope)) {
        *out = (qualifier){ "", SCOPE, (int)scope };
        return true;
    }
    for (size_t i = 0; i < SW_COUNT(qualifiers); i++) {
        if (sw_word_is_keyword(word, qualifiers[i].name)) {
            *out = qualifiers[i];
            return true;
        }
    }
    *out = (qualifier){ "", CACHE_HINT, 0 };
    return strncasecmp(word.text, "L1::", 4) == 0 || strncasecmp(word.text, "L2::", 4) == 0;
}

static void apply_qualifier(reading *in, unsigned kind, qualifier found)
{
    sw_instruction *instruction = in->instruction;
    if (kind == ORDER) {
        instruction->is_volatile = found.value == VOLATILE;
        instruction->order = instruction->is_volatile ? SW_ORDER_RELAXED : (sw_test_order)found.value;
    } else if (kind == SCOPE) {
        instruction->scope = (sw_test_scope)found.value;
    } else if (kind == TYPE) {
        instruction->width = (unsigned)found.value;
        in->type = found.name[0];
    } else if (kind == SPACE) {
        in->note->space = (sw_written_space)found.value;
    } else if (kind == ALU && found.value == COMPARE_AND_SWAP) {
        instruction->op = SW_OP_CAS;
    } else if (kind == ALU) {
        instruction->alu = (sw_alu)found.value;
    } else if (kind == PROXY) {
        instruction->proxy = (sw_proxy)found.value;
    } else if (kind == READ) {
        instruction->reads_only = true;
    }
}

static sw_status parse_qualifier(reading *in, sw_word word)
{
    qualifier found;
    if (!find_qualifier(word, &found) || (found.kind == LEVEL && !(in->row->takes & LEVEL)))
        return refuse_qualifier(in, word);
    unsigned kind = (found.kind == LEVEL ? SCOPE : found.kind) & in->row->takes;
    if (!kind)
        return sw_scan_fail(in->scan, word.text, "%s does not take '.%.*s'", in->row->name, SW_WORD(word));
    if (kind & in->given & ~(unsigned)HINTS)
        return sw_scan_fail(in->scan, word.text, "'.%.*s' conflicts with an earlier qualifier",
                            SW_WORD(word));
    in->given |= kind;
    apply_qualifier(in, kind, found);
    return SW_OK;
}

static sw_test_order default_order(const mnemonic *row)
{
    if (row->op == SW_OP_FENCE)
        return row->takes & LEVEL ? SW_ORDER_SC : SW_ORDER_ACQ_REL;
    if (row->takes & ALU)
        return SW_ORDER_RELAXED;
    if (row->op == SW_OP_SEM_ACQUIRE || row->op == SW_OP_LOCK || row->op == SW_OP_MBARRIER_WAIT)
        return SW_ORDER_ACQUIRE;
    return row->op == SW_OP_SEM_RELEASE || row->op == SW_OP_UNLOCK ? SW_ORDER_RELEASE : SW_ORDER_WEAK;
}

static sw_status settle_order(const reading *in)
{
    sw_instruction *instruction = in->instruction;
    const char *where = in->note->where, *name = in->row->name;
    bool is_plain_access = instruction->op == SW_OP_LOAD || instruction->op == SW_OP_STORE;
    if (instruction->is_volatile && (!is_plain_access || in->given & SCOPE))
        return sw_scan_fail(in->scan, where,
                            "only a load or store can be volatile, and it then takes no scope");
    if (instruction->order == SW_ORDER_SC && instruction->op != SW_OP_FENCE)
        return sw_scan_fail(in->scan, where,
                            "only a fence can be sc: write a seq_cst access as fence.sc, then "
                            "ld.acquire, st.relaxed or atom.acquire");
    if (!sw_op_takes_order(instruction->op, instruction->order))
        return sw_scan_fail(in->scan, where, "%s cannot be %s", name, sw_test_order_name(instruction->order));
    if (instruction->order == SW_ORDER_WEAK && in->given & SCOPE)
        return sw_scan_fail(in->scan, where, "a weak access has no scope: add an order, as in %s.relaxed.%s",
                            name, sw_test_scope_name(instruction->scope));
    if (in->given & SCOPE || instruction->order == SW_ORDER_WEAK)
        return SW_OK;
    instruction->scope = instruction->is_volatile ? SW_SCOPE_SYS : SW_SCOPE_GPU;
    if (instruction->is_volatile || in->row->takes & ALU)
        return SW_OK;
    return sw_scan_fail(in->scan, where, "%s needs a scope here: .cta, .cluster, .gpu or .sys", name);
}

static sw_status settle_type(const reading *in)
{
    sw_instruction *instruction = in->instruction;
    sw_op op = instruction->op;
    bool only_moves = op != SW_OP_BRANCH && instruction->alu == SW_ALU_MOV;
    bool has_sign = instruction->alu == SW_ALU_DIV || instruction->alu == SW_ALU_MIN ||
                    instruction->alu == SW_ALU_MAX || instruction->compare >= SW_CMP_LT;
    if (in->type == 'f' && !only_moves)
        return sw_scan_fail(in->scan, in->note->where, "floating-point arithmetic is not supported");
    if (in->type == 's' && instruction->width < 32 && op != SW_OP_STORE)
        return sw_scan_fail(in->scan, in->note->where,
                            "values of 8 and 16 bits are unsigned here: write .u%u", instruction->width);
    if (instruction->width == 128 && (!only_moves || op == SW_OP_COMPUTE))
        return sw_scan_fail(in->scan, in->note->where,
                            "only ld, st, atom.exch and atom.cas can be 128 bits wide");
    instruction->is_unsigned = has_sign && in->type == 'u';
    in->note->has_width = in->given & TYPE;
    return SW_OK;
}

static sw_status settle(const reading *in)
{
    const sw_instruction *instruction = in->instruction;
    const char *where = in->note->where;
    unsigned missing = in->row->takes & ~in->given;
    if (missing & ALU)
        return sw_scan_fail(in->scan, where, "%s needs an operation, such as .add", in->row->name);
    if (in->row->op == SW_OP_RED && instruction->alu == SW_ALU_MOV)
        return sw_scan_fail(in->scan, where, "%s returns nothing, so it has no exch or cas: write atom",
                            in->row->name);
    if (missing & PROXY)
        return sw_scan_fail(in->scan, where, "%s needs .alias, .async, .constant, .surface or .texture",
                            in->row->name);
    if (in->given & PROXY && in->given & SPACE && instruction->proxy != SW_PROXY_ASYNC)
        return sw_scan_fail(in->scan, where,
                            "of the proxy fences, only fence.proxy.async takes a state space");
    SW_TRY(settle_type(in));
    return in->row->takes & SCOPE ? settle_order(in) : SW_OK;
}

static sw_instruction start_instruction(const mnemonic *row)
{
    sw_instruction instruction = sw_instruction_make(row->op);
    instruction.order = default_order(row);
    if (row->op == SW_OP_COMPUTE)
        instruction.alu = (sw_alu)row->variant;
    else if (row->op == SW_OP_BRANCH)
        instruction.compare = (sw_compare)row->variant;
    else
        instruction.proxy = (sw_proxy)row->variant;
    return instruction;
}

sw_status sw_parse_mnemonic(sw_scanner *scan, sw_instruction *instruction, sw_instruction_note *note,
                            const char **operands)
{
    sw_word word = peek_dotted(scan);
    reading in = { .scan = scan, .instruction = instruction, .note = note };
    for (size_t i = 0; !in.row && i < SW_COUNT(mnemonics); i++)
        if (starts_with_name(word, mnemonics[i].name))
            in.row = &mnemonics[i];
    if (!in.row)
        return refuse_mnemonic(scan, word);
    *instruction = start_instruction(in.row);
    for (int at = (int)strlen(in.row->name) + 1; at <= word.length; at += part_length(word, at) + 1)
        SW_TRY(parse_qualifier(&in, (sw_word){ word.text + at, part_length(word, at) }));
    SW_TRY(settle(&in));
    *operands = instruction->op == SW_OP_CAS ? "rxab" : in.row->operands;
    sw_scan_move(scan, word.text + word.length);
    return SW_OK;
}
