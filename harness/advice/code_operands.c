#include "advice/code_operands.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

void sw_advised_name(const char *name, sw_text *out)
{
    static const char keywords[] = " and asm auto bool break case catch char class const continue default "
                                   "delete do double else enum explicit export "
                                   "extern false float for friend goto if inline int long mutable namespace "
                                   "new not operator or private protected "
                                   "public register restrict return short signed sizeof static struct switch "
                                   "template this throw true try typedef "
                                   "typename union unsigned using virtual void volatile while xor ";
    size_t length = strlen(name);
    for (const char *at = name; *at; at++)
        sw_text_append(out, isalnum((unsigned char)*at) ? at : "_", 1);
    for (const char *word = strstr(keywords, name); length && word; word = strstr(word + 1, name))
        sw_text_put(out, word[-1] == ' ' && word[length] == ' ' ? "_" : "");
}

static const char *integer_type(unsigned width, bool is_signed, sw_lowering via)
{
    static const char *const names[2][2][5] = {
        { { "sw_u8", "sw_u16", "sw_u32", "sw_u64", "sw_u128" }, { NULL, NULL, "sw_i32", "sw_i64" } },
        { { "uint8_t", "uint16_t", "uint32_t", "uint64_t", "sw_u128" },
          { NULL, NULL, "int32_t", "int64_t" } },
    };
    return names[via != SW_THROUGH_PRIMITIVES][is_signed && (width == 32 || width == 64)]
                [__builtin_ctz(width / 8)];
}

bool sw_updates_a_float(const sw_thread *thread, const sw_instruction *instruction)
{
    uint64_t used = 0;
    for (int i = 0; i < thread->code_count; i++)
        used |= sw_registers_read(&thread->code[i]);
    return sw_op_is_atomic(instruction->op) && instruction->type >= SW_TYPE_F32 &&
           instruction->alu == SW_ALU_ADD && instruction->a.reg == SW_NONE &&
           !(sw_registers_written(instruction) & used);
}

static const char *type_of(const sw_thread *thread, const sw_instruction *access, sw_lowering via)
{
    if (sw_updates_a_float(thread, access))
        return access->type == SW_TYPE_F32 ? "float" : "double";
    return integer_type(access->width, !access->type && sw_lowering_is_signed(access), via);
}

const char *sw_advised_type(const sw_test *test, int location, sw_lowering via)
{
    const char *plain = integer_type(test->locations[location].width, false, via), *common = NULL;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (at->address.base != location || !sw_op_is(at->op, SW_IS_ACCESS))
                continue;
            if (at->width != test->locations[location].width ||
                (common && strcmp(common, type_of(thread, at, via)) != 0))
                return plain;
            common = type_of(thread, at, via);
        }
    }
    return common ? common : plain;
}

static const sw_thread *thread_of(const sw_advised_line *s)
{
    return &s->test->threads[s->thread];
}

/* The rank of the other block whose shared memory it is, or SW_NONE. */
static int remote_rank(const sw_advised_line *s, int location)
{
    int owner = s->test->locations[location].owner, rank = 0;
    if (owner == SW_NONE || owner == thread_of(s)->cta)
        return SW_NONE;
    while (sw_cluster_block(s->test, s->thread, rank) != owner)
        rank++;
    return rank;
}

static void put_index(const sw_advised_line *s, sw_address address, unsigned size)
{
    sw_text_put(s->out, "[");
    if (address.index != SW_NONE) {
        sw_advised_name(thread_of(s)->registers[address.index].name, s->out);
        sw_text_format(s->out, " / %u%s", size, address.offset ? " + " : "");
    }
    if (address.index == SW_NONE || address.offset)
        sw_text_format(s->out, "%" PRIu32, address.offset / size);
    sw_text_put(s->out, "]");
}

/* The object at the address. With `maps`, another block's is reached through the caller's own. */
static void put_object(const sw_advised_line *s, sw_address address, bool maps)
{
    const sw_location *location = &s->test->locations[address.base];
    bool is_access = sw_op_is(s->instruction->op, SW_IS_ACCESS);
    const char *declared = location->object ? "sw_mbarrier" : sw_advised_type(s->test, address.base, s->via);
    const char *type = is_access ? type_of(thread_of(s), s->instruction, s->via) : declared;
    const char *start = location->length ? "" : "&";
    int rank = maps ? remote_rank(s, address.base) : SW_NONE;
    bool is_cast = rank != SW_NONE || strcmp(type, declared) != 0;
    if (sw_op_is(s->instruction->op, SW_IS_PRIMITIVE))
        type = sw_op_is(s->instruction->op, SW_IS_LOCK) ? "sw_mutex" : "sw_semaphore";
    const char *map = s->via == SW_THROUGH_LIBCU ? "__cluster_map_shared_rank(" : "sw_cluster_map(";
    if (is_cast)
        sw_text_format(s->out, "((%s *)%s%s", type, rank == SW_NONE ? "" : map, start);
    sw_advised_name(location->name, s->out);
    if (rank != SW_NONE)
        sw_text_format(s->out, ", %d)", rank);
    sw_text_put(s->out, is_cast ? ")" : "");
    if (is_cast || location->length)
        put_index(s, address, (is_access ? s->instruction->width : location->width) / 8);
}

static void put_constant(sw_value value, sw_text *out)
{
    if (value == (int32_t)value)
        sw_text_format(out, "%" PRId64, value);
    else
        sw_text_format(out, "0x%" PRIx64, (uint64_t)value);
}

static void put_float(const sw_instruction *update, sw_text *out)
{
    union {
        uint32_t bits;
        float value;
    } narrow = { (uint32_t)update->a.constant };
    union {
        sw_value bits;
        double value;
    } wide = { update->a.constant };
    bool is_narrow = update->type == SW_TYPE_F32;
    sw_text_format(out, "(%s)%.*g", is_narrow ? "float" : "double", is_narrow ? 9 : 17,
                   is_narrow ? narrow.value : wide.value);
}

static void put_number(const sw_advised_line *s, sw_operand operand)
{
    if (operand.reg == SW_NONE)
        put_constant(operand.constant, s->out);
    else
        sw_advised_name(thread_of(s)->registers[operand.reg].name, s->out);
}

/* Registers are taken to be signed. A 128-bit location has its value in both halves. */
static void put_value(const sw_advised_line *s, sw_operand operand)
{
    const sw_instruction *at = s->instruction;
    bool sign_matters = sw_op_is(at->op, SW_COMPARES) ? at->compare > SW_CMP_NE
                                                      : at->alu == SW_ALU_DIV || at->alu == SW_ALU_MIN ||
                                                            at->alu == SW_ALU_MAX || at->alu == SW_ALU_SHR;
    if (sw_updates_a_float(thread_of(s), at)) {
        put_float(at, s->out);
        return;
    }
    if (at->is_unsigned && sign_matters && sw_op_is(at->op, SW_IS_LOCAL))
        sw_text_format(s->out, "(%s)", integer_type(at->width, false, s->via));
    for (int half = 0; at->width == 128 && half < 2; half++) {
        sw_text_put(s->out, half ? ", (sw_u64)" : "((sw_u128){ (sw_u64)");
        put_number(s, operand);
        sw_text_put(s->out, half ? " })" : "");
    }
    if (at->width != 128)
        put_number(s, operand);
}

/* What the test does not give is left to the reader, under a name. */
static void put_size(const sw_advised_line *s, uint32_t size, bool is_mask, const char *name)
{
    if (!size)
        sw_text_put(s->out, name);
    else
        sw_text_format(s->out, is_mask ? "0x%" PRIx32 : "%" PRIu32, size);
}

static void put_name(const sw_advised_line *s, char field)
{
    const sw_instruction *at = s->instruction;
    if (field == 'L')
        sw_advised_name(thread_of(s)->labels[at->label], s->out);
    else if (field == 'G')
        sw_advised_name(s->test->grids[at->grid], s->out);
    else if (field == 'E')
        sw_advised_name(s->test->events[at->event], s->out);
    else if (s->test->streams[at->stream].kind != SW_STREAM_LEGACY)
        sw_advised_name(s->test->streams[at->stream].name, s->out);
    else
        sw_text_put(s->out, s->via == SW_THROUGH_HIP ? "0" : "cudaStreamLegacy");
}

static void put_suffix(const sw_advised_line *s)
{
    const sw_instruction *at = s->instruction;
    sw_text_format(s->out, "%c%u",
                   at->type                                       ? 'f'
                   : sw_lowering_is_signed(at) && at->width >= 32 ? 'i'
                                                                  : 'u',
                   at->width);
}

void sw_advised_field(const void *line, const char *field)
{
    const sw_advised_line *s = line;
    const sw_instruction *at = s->instruction;
    switch (*field) {
    case 'l':
    case 'p':
    case 'f':
    case 'm':
    case 'n':
        sw_text_put(s->out, "&");
        put_object(s, *field == 'f' ? at->source : *field == 'm' ? at->mbarrier : at->address, *field != 'n');
        break;
    case 'x':
        put_object(s, at->address, true);
        break;
    case 'a':
    case 'i':
    case 'b':
        put_value(s, *field == 'b' ? at->b : at->a);
        break;
    case 'r':
        if (at->result != SW_NONE)
            sw_advised_name(thread_of(s)->registers[at->result].name, s->out);
        sw_text_put(s->out, at->result != SW_NONE ? " = " : "(void)");
        break;
    case 't':
        sw_text_put(s->out, type_of(thread_of(s), at, s->via));
        break;
    case 'T':
        put_suffix(s);
        break;
    case 'u':
        sw_text_put(s->out, s->via == SW_THROUGH_PRIMITIVES ? "sub" : "fetch_sub");
        break;
    case 'c':
    case 'k':
        put_size(s, at->count, *field == 'k', *field == 'k' ? "lanes" : "threads");
        break;
    case 'z':
        put_size(s, sw_op_is(at->op, SW_IS_API) ? at->address.size : at->bytes, false, "bytes");
        break;
    case 'L':
    case 'G':
    case 'E':
    case 'Q':
        put_name(s, *field);
        break;
    case 'R':
        sw_text_format(s->out, "%d", remote_rank(s, at->address.base));
        break;
    case 'N':
    case 'W':
        sw_text_format(s->out, "%u",
                       *field == 'W' ? s->test->locations[at->address.base].width
                                     : 8 * at->address.size / s->test->locations[at->address.base].width);
        break;
    case ' ':
        sw_text_put(s->out, " ");
        break;
    default:
        if (*field >= '0' && *field < '0' + SW_MAX_VECTOR)
            put_value(s, at->elements[*field - '0'].value);
    }
}
