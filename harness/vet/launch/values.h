#ifndef SW_VET_VALUES_H
#define SW_VET_VALUES_H

/* What follows the = of --arg. docs/reference/vet.md has the syntax. */

#include "vet/machine/run.h"

enum { SW_MOST_BUFFER_BYTES = 1 << 30 }; /* of all of them together */

typedef struct {
    sw_arena *arena;
    sw_memory_image *memory; /* gains the buffers that values ask for */
    sw_data_type types[SW_MOST_BUFFERS];
    uint32_t buffer_count;
    uint64_t buffer_bytes, seed;
    const char *folder; /* that files are relative to, or NULL */
} sw_value_reader;

typedef enum { SW_VALUE_NUMBER, SW_VALUE_BUFFER, SW_VALUE_STRUCT, SW_VALUE_TENSOR_MAP } sw_value_kind;

/* Append the value's bytes. A number with no type of its own has the type `usual`, if that has a kind. */
sw_status sw_argument_read(sw_value_reader *reader, const char *name, const char *text, sw_data_type usual,
                           sw_text *out, sw_value_kind *kind, sw_diag *diag);

/* Add a buffer that holds a copy of those bytes, or with NULL zeros. */
sw_status sw_buffer_add(sw_value_reader *reader, const char *name, const void *bytes, uint64_t size,
                        uint64_t *address, sw_diag *diag);

#endif
