#include "reports/results/decode.h"

#include <string.h>

/* Returns the size of the byte-order mark. With none, a NUL beside a first ASCII character shows UTF-16. */
static size_t detect(sw_decoder *decoder, size_t size)
{
    const unsigned char *raw = decoder->raw;
    decoder->encoding = SW_ENCODING_UTF8;
    if (size >= 3 && memcmp(raw, "\xef\xbb\xbf", 3) == 0)
        return 3;
    if (size < 2)
        return 0;
    if ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] && !raw[1]))
        decoder->encoding = SW_ENCODING_UTF16LE;
    else if ((raw[0] == 0xfe && raw[1] == 0xff) || (!raw[0] && raw[1]))
        decoder->encoding = SW_ENCODING_UTF16BE;
    return decoder->encoding != SW_ENCODING_UTF8 && raw[0] && raw[1] ? 2 : 0;
}

static size_t put_utf8(uint32_t point, char *out)
{
    static const unsigned char lead[] = { 0, 0xc0, 0xe0, 0xf0 };
    unsigned extra = (unsigned)((point >= 0x80) + (point >= 0x800) + (point >= 0x10000));
    out[0] = (char)(lead[extra] | (point >> (6 * extra)));
    for (unsigned i = 1; i <= extra; i++)
        out[i] = (char)(0x80 | ((point >> (6 * (extra - i))) & 0x3f));
    return extra + 1;
}

static size_t convert(sw_decoder *decoder, size_t from, size_t to)
{
    size_t size = 0, high = decoder->encoding == SW_ENCODING_UTF16LE;
    for (size_t i = from; i + 1 < to; i += 2) {
        uint32_t unit = (uint32_t)decoder->raw[i + high] << 8 | decoder->raw[i + 1 - high];
        if ((unit & 0xfc00) == 0xd800 && !decoder->surrogate) {
            decoder->surrogate = unit;
            continue;
        }
        if (decoder->surrogate && (unit & 0xfc00) == 0xdc00)
            unit = 0x10000 + ((decoder->surrogate & 0x3ff) << 10 | (unit & 0x3ff));
        else if (decoder->surrogate)
            unit = decoder->surrogate; /* comes out as invalid UTF-8, which the parser reports */
        decoder->surrogate = 0;
        size += put_utf8(unit, decoder->converted + size);
    }
    return size;
}

size_t sw_decoder_next(sw_decoder *decoder, const char **text)
{
    size_t size = fread(decoder->raw, 1, sizeof decoder->raw, decoder->stream);
    size_t start = decoder->encoding == SW_ENCODING_UNKNOWN ? detect(decoder, size) : 0;
    if (decoder->encoding == SW_ENCODING_UTF8) {
        *text = (const char *)decoder->raw + start;
        return size - start;
    }
    *text = decoder->converted;
    return convert(decoder, start, size);
}
