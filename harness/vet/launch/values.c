#include "vet/launch/values.h"

#include "base/file.h"
#include "base/hash.h"
#include "vet/machine/arithmetic.h"
#include "vet/machine/tensor_map.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NESTING = 16 };

typedef struct {
    sw_value_reader *reader;
    const char *at;
    sw_diag *diag;
    int depth;
} value_parser;

/* clang-format off */
static const struct {
    const char *names; /* each between bars */
    sw_data_type type;
    sw_map_element element;
} types[] = {
    { "|char|signed char|int8_t|int8|i8|s8|", { SW_AS_SIGNED, 8, 1 }, SW_ELEMENT_U8 },
    { "|unsigned char|uchar|bool|byte|uint8_t|uint8|u8|b8|", { SW_AS_UNSIGNED, 8, 1 }, SW_ELEMENT_U8 },
    { "|short|int16_t|int16|i16|s16|", { SW_AS_SIGNED, 16, 1 }, SW_ELEMENT_U16 },
    { "|unsigned short|ushort|uint16_t|uint16|u16|b16|", { SW_AS_UNSIGNED, 16, 1 }, SW_ELEMENT_U16 },
    { "|int|int32_t|int32|i32|s32|", { SW_AS_SIGNED, 32, 1 }, SW_ELEMENT_S32 },
    { "|unsigned|unsigned int|uint|uint32_t|uint32|u32|b32|", { SW_AS_UNSIGNED, 32, 1 }, SW_ELEMENT_U32 },
    { "|long|long long|longlong|ptrdiff_t|int64_t|int64|i64|s64|", { SW_AS_SIGNED, 64, 1 }, SW_ELEMENT_S64 },
    { "|unsigned long|unsigned long long|ulong|ulonglong|ull|size_t|uint64_t|uint64|u64|b64|", { SW_AS_UNSIGNED, 64, 1 }, SW_ELEMENT_U64 },
    { "|half|__half|float16|fp16|f16|", { SW_AS_F16, 16, 1 }, SW_ELEMENT_F16 },
    { "|bfloat16|__nv_bfloat16|bf16|", { SW_AS_BF16, 16, 1 }, SW_ELEMENT_BF16 },
    { "|float|float32|fp32|f32|", { SW_AS_F32, 32, 1 }, SW_ELEMENT_F32 },
    { "|double|float64|fp64|f64|", { SW_AS_F64, 64, 1 }, SW_ELEMENT_F64 },
};
/* clang-format on */

static sw_status expected(const value_parser *p, const char *what)
{
    return sw_fail(p->diag, SW_ERR_INPUT, "expected %s %s%.40s%s", what, *p->at ? "at '" : "at the end",
                   p->at, *p->at ? "'" : "");
}

static bool accept(value_parser *p, const char *text)
{
    p->at += strspn(p->at, " ");
    if (strncmp(p->at, text, strlen(text)) != 0)
        return false;
    p->at += strlen(text);
    return true;
}

static size_t name_length(const char *text, bool with_spaces)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.' ||
           (with_spaces && text[length] == ' '))
        length++;
    return length;
}

/* "float4" is four floats. */
static bool read_type(value_parser *p, sw_data_type *type)
{
    size_t length = name_length(p->at, true);
    for (size_t digits = 0; digits < 2 && digits < length && length < 32; digits++) {
        char wanted[40], last = p->at[length - 1];
        snprintf(wanted, sizeof wanted, "|%.*s|", (int)(length - digits), p->at);
        for (size_t i = 0; i < SW_COUNT(types) && (!digits || (last >= '1' && last <= '4')); i++)
            if (strstr(types[i].names, wanted)) {
                *type = types[i].type;
                type->lanes = digits ? (uint8_t)(last - '0') : 1;
                p->at += length;
                return true;
            }
    }
    return false;
}

/* A long double holds any integer of 64 bits. */
static sw_status read_number(value_parser *p, long double *out, bool *is_real)
{
    char *end = NULL;
    *is_real = false;
    *out = accept(p, "true");
    if (*out > 0 || accept(p, "false") || accept(p, "nullptr") || accept(p, "null"))
        return SW_OK;
    *out = strtold(p->at, &end);
    if (end == p->at)
        return expected(p, "a number, or a buffer such as int[64],");
    *is_real =
        strspn(p->at, "+-0123456789") < (size_t)(end - p->at) && !memchr(p->at, 'x', (size_t)(end - p->at));
    p->at = end + strspn(end, *is_real ? "f" : "uUlL");
    return SW_OK;
}

static sw_status read_count(value_parser *p, uint32_t most, uint32_t *out)
{
    char *end;
    unsigned long long count = strtoull(p->at += strspn(p->at, " "), &end, 10);
    if (!isdigit((unsigned char)*p->at) || count > most)
        return sw_fail(p->diag, SW_ERR_INPUT, "expected a whole number up to %u at '%.40s'", most, p->at);
    *out = (uint32_t)count;
    p->at = end;
    return SW_OK;
}

/* Integers wrap, if `may_wrap`. */
static sw_status encode(const value_parser *p, long double number, sw_data_type type, bool may_wrap,
                        uint64_t *bits)
{
    long double limit = may_wrap || type.bits == 64 ? 0x1p64L : (long double)(1ULL << type.bits);
    if (sw_type_is_float(type))
        *bits = sw_float_bits(number, type.kind, SW_ROUND_NEAREST, 0);
    else if (number < limit && number >= -limit / 2)
        *bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    else
        return sw_fail(p->diag, SW_ERR_INPUT, "%Lg does not fit in %u bits", number, type.bits);
    return SW_OK;
}

sw_status sw_buffer_add(sw_value_reader *reader, const char *name, const void *bytes, uint64_t size,
                        uint64_t *address, sw_diag *diag)
{
    if (reader->buffer_count == SW_MOST_BUFFERS || (reader->buffer_bytes += size) > SW_MOST_BUFFER_BYTES)
        return sw_fail(diag, SW_ERR_INPUT, "the buffers are past the limit of %d, or of %d bytes in all",
                       SW_MOST_BUFFERS, SW_MOST_BUFFER_BYTES);
    uint32_t region = SW_FIRST_BUFFER + reader->buffer_count++;
    sw_region_image *buffer = &reader->memory->buffers[region];
    *buffer = (sw_region_image){ .name = name,
                                 .size = (uint32_t)size,
                                 .bytes = bytes ? sw_arena_copy(reader->arena, bytes, size, 1)
                                                : sw_arena_alloc(reader->arena, size, 1) };
    *address = sw_region_address(region);
    return buffer->bytes ? SW_OK : sw_fail_nomem(diag);
}

static sw_status fill_from_file(value_parser *p, sw_region_image *buffer)
{
    int length = (int)(p->depth > 1 ? strcspn(p->at, ",)}") : strlen(p->at));
    const char *folder = *p->at != '/' && p->reader->folder ? p->reader->folder : "";
    const char *path =
        sw_arena_format(p->reader->arena, "%s%s%.*s", folder, *folder ? "/" : "", length, p->at);
    sw_text bytes = { 0 };
    p->at += length;
    sw_status status = path ? sw_file_read(path, buffer->size, &bytes, p->diag) : sw_fail_nomem(p->diag);
    if (status == SW_ERR_LIMIT || (status == SW_OK && bytes.size != buffer->size))
        status = sw_fail(p->diag, SW_ERR_INPUT, "%.500s does not have the %u bytes of the buffer", path,
                         buffer->size);
    if (status == SW_OK)
        memcpy(buffer->bytes, sw_text_string(&bytes), bytes.size);
    sw_text_close(&bytes);
    return status;
}

/* (1, 2, 3), which is repeated to the end of the buffer; or one number. */
static sw_status fill_from_list(value_parser *p, sw_region_image *buffer, sw_data_type type)
{
    uint32_t size = type.bits / 8U, filled = 0;
    bool is_list = accept(p, "("), is_real;
    do {
        long double number;
        uint64_t bits;
        SW_TRY(read_number(p, &number, &is_real));
        SW_TRY(encode(p, number, type, false, &bits));
        if (filled == buffer->size)
            return sw_fail(p->diag, SW_ERR_INPUT, "the list is longer than the buffer");
        memcpy(buffer->bytes + filled, &bits, size);
        filled += size;
    } while (is_list && accept(p, ","));
    for (uint32_t at = filled; at < buffer->size; at++)
        buffer->bytes[at] = buffer->bytes[at - filled];
    return !is_list || accept(p, ")") ? SW_OK : expected(p, "',' or ')'");
}

static sw_status fill(value_parser *p, sw_region_image *buffer, sw_data_type type)
{
    if (accept(p, "file:"))
        return fill_from_file(p, buffer);
    bool is_random = accept(p, "random"), is_real;
    if (!is_random && !accept(p, "range"))
        return fill_from_list(p, buffer, type);
    long double numbers[2] = { is_random && sw_type_is_float(type),
                               1 }; /* the bound; or the start and the step */
    for (int i = 0; i < 2 - is_random && accept(p, ":"); i++)
        SW_TRY(read_number(p, &numbers[i], &is_real));
    sw_hash name = sw_hash_start();
    sw_hash_string(&name, buffer->name);
    sw_random random = { p->reader->seed ^ name.low };
    for (uint32_t size = type.bits / 8U, i = 0; i < buffer->size / size; i++) {
        uint64_t bits = sw_random_next(&random);
        if (!is_random || numbers[0] > 0)
            SW_TRY(encode(p,
                          is_random ? numbers[0] * (long double)(bits >> 11) * 0x1p-53L
                                    : numbers[0] + i * numbers[1],
                          type, true, &bits));
        memcpy(buffer->bytes + (size_t)i * size, &bits, size);
    }
    return SW_OK;
}

static sw_status read_buffer(value_parser *p, const char *name, sw_data_type type, uint64_t *address)
{
    uint32_t count;
    SW_TRY(read_count(p, SW_MOST_BUFFER_BYTES, &count));
    if (!accept(p, "]"))
        return expected(p, "']'");
    SW_TRY(sw_buffer_add(p->reader, name, NULL, (uint64_t)count * sw_type_bytes(type), address, p->diag));
    sw_region_image *buffer = &p->reader->memory->buffers[sw_region_of(*address)];
    buffer->element_bytes = sw_type_bytes(type);
    p->reader->types[p->reader->buffer_count - 1] = type;
    return accept(p, ":") ? fill(p, buffer, type) : SW_OK;
}

static sw_status find_buffer(value_parser *p, uint64_t *address)
{
    size_t length = name_length(p->at, false);
    for (uint32_t region = SW_FIRST_BUFFER + p->reader->buffer_count; region-- > SW_FIRST_BUFFER;) {
        const sw_region_image *buffer = &p->reader->memory->buffers[region];
        uint32_t index = 0;
        if (strncmp(buffer->name, p->at, length) != 0 || buffer->name[length])
            continue;
        p->at += length;
        if (accept(p, "+"))
            SW_TRY(read_count(p, SW_MOST_BUFFER_BYTES, &index));
        *address = sw_region_address(region) + (uint64_t)index * buffer->element_bytes;
        return SW_OK;
    }
    return expected(p, "the name of an earlier buffer");
}

static sw_status read_value(value_parser *p, const char *name, sw_data_type usual, sw_text *out,
                            sw_value_kind *kind, uint32_t *alignment);

static void append_aligned(sw_text *out, const void *bytes, size_t size, uint32_t alignment)
{
    while (out->size % alignment && !out->failed)
        sw_text_append(out, "", 1);
    sw_text_append(out, bytes, size);
}

static sw_status read_field(value_parser *p, const char *name, int index, sw_text *out, uint32_t *alignment)
{
    size_t length = name_length(p->at += strspn(p->at, " "), false);
    bool is_named = length && p->at[length] == '=';
    name = is_named ? sw_arena_format(p->reader->arena, "%s.%.*s", name, (int)length, p->at)
                    : sw_arena_format(p->reader->arena, "%s.%d", name, index);
    p->at += is_named ? length + 1 : 0;
    sw_text field = { 0 };
    sw_value_kind kind;
    uint32_t own = 1;
    sw_status status =
        name ? read_value(p, name, (sw_data_type){ 0 }, &field, &kind, &own) : sw_fail_nomem(p->diag);
    append_aligned(out, sw_text_string(&field), field.size, own);
    *alignment = own > *alignment ? own : *alignment;
    sw_text_close(&field);
    return status;
}

/* Laid out as C lays out a struct. */
static sw_status read_struct(value_parser *p, const char *name, sw_text *out, uint32_t *alignment)
{
    for (int index = 0; !accept(p, "}"); index++) {
        if (index && !accept(p, ","))
            return expected(p, "',' or '}'");
        SW_TRY(read_field(p, name, index, out, alignment));
    }
    append_aligned(out, "", 0, *alignment);
    return SW_OK;
}

static sw_status read_shape(value_parser *p, uint32_t most, uint32_t shape[SW_MAP_DIMENSIONS], uint32_t *rank)
{
    if (!accept(p, ","))
        return expected(p, "',' and a shape such as 64x32");
    for (*rank = 0; !*rank || (*rank < SW_MAP_DIMENSIONS && accept(p, "x")); ++*rank)
        SW_TRY(read_count(p, most, &shape[*rank]));
    return SW_OK;
}

/* tensormap(BUFFER, EXTENTS, BOX, SWIZZLE) */
static sw_status read_tensor_map(value_parser *p, const char *name, sw_text *out)
{
    sw_tensor_map map = { .steps = { 1, 1, 1, 1, 1 } };
    sw_value_kind kind;
    uint32_t box_rank, swizzle = 0, alignment = 1;
    SW_TRY(read_value(p, name, (sw_data_type){ 0 }, out, &kind, &alignment));
    if (kind != SW_VALUE_BUFFER || out->failed)
        return sw_fail(p->diag, SW_ERR_INPUT, "a tensor map starts with its buffer");
    memcpy(&map.address, out->data, sizeof map.address);
    uint32_t index = sw_region_of(map.address) - SW_FIRST_BUFFER;
    sw_data_type type = p->reader->types[index % SW_MOST_BUFFERS];
    SW_TRY(read_shape(p, INT32_MAX, map.extents, &map.rank));
    SW_TRY(read_shape(p, SW_MOST_BOX, map.box, &box_rank));
    if (accept(p, ","))
        SW_TRY(read_count(p, 128, &swizzle));
    if (!accept(p, ")") || box_rank != map.rank-- || swizzle % 32 || swizzle == 96)
        return sw_fail(p->diag, SW_ERR_INPUT,
                       "write a tensor map as tensormap(float[2048], 64x32, 16x8), with a swizzle of 32, 64 "
                       "or 128 last if it has one");
    map.swizzle = swizzle == 128 ? 3 : swizzle / 32;
    for (size_t i = 0; i < SW_COUNT(types); i++)
        map.element = types[i].type.kind == type.kind && types[i].type.bits == type.bits ? types[i].element
                                                                                         : map.element;
    for (uint32_t i = 0; i < map.rank; i++)
        map.strides[i] = (i ? map.strides[i - 1] : type.bits / 8U) * map.extents[i];
    sw_text_clear(out);
    sw_text_append(out, &map, sizeof map);
    append_aligned(out, "", 0, SW_MAP_BYTES);
    return SW_OK;
}

static sw_status read_scalar(value_parser *p, const char *name, sw_data_type type, uint64_t *bits,
                             sw_value_kind *kind, uint32_t *size)
{
    bool has_type = read_type(p, &type), is_real;
    *kind = SW_VALUE_BUFFER;
    *size = sizeof *bits;
    if (has_type ? accept(p, "[") : accept(p, "@"))
        return has_type ? read_buffer(p, name, type, bits) : find_buffer(p, bits);
    if (has_type && (type.lanes > 1 || !accept(p, ":")))
        return expected(p, "[COUNT] or :NUMBER");
    long double number;
    SW_TRY(read_number(p, &number, &is_real));
    if (!type.kind)
        type = (sw_data_type){ is_real ? SW_AS_F32 : SW_AS_SIGNED,
                               is_real || (number <= UINT32_MAX && number >= INT32_MIN) ? 32 : 64, 1 };
    if (is_real && !sw_type_is_float(type) && (has_type || type.kind != SW_AS_UNSIGNED || type.bits < 16))
        return sw_fail(p->diag, SW_ERR_INPUT, "%Lg is not a whole number", number);
    if (is_real && !sw_type_is_float(type)) /* some compilers declare a float as bits */
        type.kind = type.bits == 16 ? SW_AS_F16 : type.bits == 32 ? SW_AS_F32 : SW_AS_F64;
    *kind = SW_VALUE_NUMBER;
    *size = type.bits / 8U;
    return encode(p, number, type, false, bits);
}

/* `out` is empty. */
static sw_status read_value(value_parser *p, const char *name, sw_data_type usual, sw_text *out,
                            sw_value_kind *kind, uint32_t *alignment)
{
    uint64_t bits = 0;
    if (++p->depth > MOST_NESTING)
        return sw_fail(p->diag, SW_ERR_INPUT, "the value is nested more deeply than the limit of %d",
                       MOST_NESTING);
    if (accept(p, "{")) {
        *kind = SW_VALUE_STRUCT;
        SW_TRY(read_struct(p, name, out, alignment));
    } else if (accept(p, "tensormap(")) {
        *kind = SW_VALUE_TENSOR_MAP;
        *alignment = SW_MAP_BYTES / 2;
        SW_TRY(read_tensor_map(p, name, out));
    } else {
        SW_TRY(read_scalar(p, name, usual, &bits, kind, alignment));
        sw_text_append(out, &bits, *alignment);
    }
    p->depth--;
    return sw_text_status(out, p->diag);
}

sw_status sw_argument_read(sw_value_reader *reader, const char *name, const char *text, sw_data_type usual,
                           sw_text *out, sw_value_kind *kind, sw_diag *diag)
{
    value_parser p = { reader, text, diag, 0 };
    uint32_t alignment = 1;
    SW_TRY(read_value(&p, name, usual, out, kind, &alignment));
    return *p.at ? expected(&p, "nothing more") : SW_OK;
}
