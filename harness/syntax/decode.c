#include "syntax/decode.h"

#include <stdint.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT = 0xfffd, LAST_CHARACTER = 0x10ffff };

typedef struct {
    const unsigned char *at, *end;
    size_t unit; /* bytes */
    bool big_endian;
} input;

/* A test starts with an ASCII character or a byte-order mark, so its first bytes give the encoding away. */
static input detect(const unsigned char *bytes, size_t size)
{
    input in = { bytes, bytes + size, 1, false };
    if (size < 4)
        return in;
    if (!bytes[0] && !bytes[1]) {
        in.unit = 4;
        in.big_endian = true;
    } else if (!bytes[2] && !bytes[3]) {
        in.unit = 4;
    } else if (!bytes[0] || (bytes[0] == 0xfe && bytes[1] == 0xff)) {
        in.unit = 2;
        in.big_endian = true;
    } else if (!bytes[1] || (bytes[0] == 0xff && bytes[1] == 0xfe)) {
        in.unit = 2;
    }
    return in;
}

static bool is_character(uint32_t code)
{
    return code <= LAST_CHARACTER && (code < 0xd800 || code > 0xdfff);
}

static uint32_t peek_unit(const input *in)
{
    uint32_t code = 0;
    for (size_t i = 0; i < in->unit; i++)
        code = code << 8 | in->at[in->big_endian ? i : in->unit - 1 - i];
    return code;
}

static uint32_t next_wide(input *in)
{
    uint32_t code = peek_unit(in);
    in->at += in->unit;
    if (in->unit == 2 && code >> 10 == 0x36 && in->at < in->end && peek_unit(in) >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (peek_unit(in) & 0x3ff));
        in->at += in->unit;
    }
    return is_character(code) ? code : REPLACEMENT;
}

/* A byte that starts no valid UTF-8 sequence is taken for Windows-1252, which includes Latin-1's letters. */
static uint32_t next_narrow(input *in)
{
    static const uint16_t windows[32] = { 0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021,
                                          0x02c6, 0x2030, 0x0160, 0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd,
                                          0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                          0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178 };
    static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
    uint32_t lead = *in->at++;
    if (lead < 0x80)
        return lead;
    size_t more = (size_t)(lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0), found = 0;
    uint32_t code = lead & (0x3fU >> more);
    while (found < more && in->at + found < in->end && (in->at[found] & 0xc0) == 0x80)
        code = code << 6 | (in->at[found++] & 0x3fU);
    if (more && found == more && lead < 0xf8 && code >= least[more] && is_character(code)) {
        in->at += more;
        return code;
    }
    return lead < 0xa0 ? windows[lead - 0x80] : lead;
}

static void put_character(sw_text *out, uint32_t code)
{
    static const uint32_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    unsigned char bytes[4];
    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = (unsigned char)(0x80 | (code & 0x3f));
    bytes[0] = (unsigned char)(leads[more] | code);
    sw_text_append(out, bytes, more + 1);
}

static bool is_plain_ascii(const char *bytes, size_t size)
{
    bool plain = true;
    for (size_t i = 0; i < size; i++)
        plain &= (unsigned char)(bytes[i] - 1) < 0x7f && bytes[i] != '\r';
    return plain;
}

sw_status sw_source_decode(const char *bytes, size_t size, sw_text *out, sw_diag *diag)
{
    if (is_plain_ascii(bytes, size)) {
        sw_text_append(out, bytes, size);
        return sw_text_status(out, diag);
    }
    input in = detect((const unsigned char *)bytes, size);
    bool cut = size % in.unit != 0;
    in.end -= size % in.unit;
    for (uint32_t previous = 0; in.at < in.end;) {
        uint32_t code = in.unit == 1 ? next_narrow(&in) : next_wide(&in);
        if (code == 0)
            return sw_fail(diag, SW_ERR_INPUT, "this is not a text file: it holds a NUL byte");
        if (code != BYTE_ORDER_MARK && !(code == '\n' && previous == '\r'))
            put_character(out, code == '\r' ? '\n' : code);
        previous = code;
    }
    if (cut)
        return sw_fail(diag, SW_ERR_INPUT,
                       "the file looks like UTF-%zu, but ends in the middle of a character", 8 * in.unit);
    return sw_text_status(out, diag);
}
