#ifndef SW_HASH_H
#define SW_HASH_H

#include <stddef.h>
#include <stdint.h>

/* 128-bit FNV-1a. It tells apart contents that differ by accident, not by design. Test hashes are stored in
 * results files, so the function never changes. */
typedef struct {
    uint64_t high, low;
} sw_hash;

enum { SW_HASH_HEX = 33 }; /* 32 digits and a NUL */

sw_hash sw_hash_start(void);
void sw_hash_bytes(sw_hash *hash, const void *bytes, size_t size);

/* Includes the NUL, so that "ab", "c" differs from "a", "bc". */
void sw_hash_string(sw_hash *hash, const char *string);
void sw_hash_hex(sw_hash hash, char out[SW_HASH_HEX]);

#endif
