#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

sw_hash sw_hash_start(void)
{
    return (sw_hash){ 0x6c62272e07bb0142U, 0x62b821756295c58dU };
}

void sw_hash_bytes(sw_hash *hash, const void *bytes, size_t size)
{
    const wide prime = (wide)1 << 88 | 0x13b;
    const unsigned char *byte = bytes;
    wide state = (wide)hash->high << 64 | hash->low;
    for (size_t i = 0; i < size; i++)
        state = (state ^ byte[i]) * prime;
    *hash = (sw_hash){ (uint64_t)(state >> 64), (uint64_t)state };
}

void sw_hash_string(sw_hash *hash, const char *string)
{
    sw_hash_bytes(hash, string, strlen(string) + 1);
}

void sw_hash_hex(sw_hash hash, char out[SW_HASH_HEX])
{
    snprintf(out, SW_HASH_HEX, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}
