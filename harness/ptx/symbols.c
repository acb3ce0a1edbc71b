/* Names and their scopes. A block in braces has its own registers and labels, which is how one piece of
 * inline assembly can stand in a function many times. */
#include "ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static uint32_t bucket_of(const char *name, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619U;
    return (hash ^ hash >> 16) % SW_PTX_BUCKETS;
}

void sw_ptx_declare(sw_ptx_reader *reader, sw_ptx_operand meaning, uint32_t range)
{
    uint32_t bucket = bucket_of(meaning.name, strlen(meaning.name));
    sw_ptx_symbol made = { meaning, range, bucket, reader->depth, reader->buckets[bucket], reader->newest };
    sw_ptx_symbol *symbol = sw_ptx_checked(reader, sw_arena_copy(&reader->scratch, &made, 1, sizeof made));
    if (symbol)
        reader->newest = reader->buckets[bucket] = symbol;
}

/* The innermost symbol that is the first `length` characters of `name`, and whose range has the rest. */
static const sw_ptx_symbol *find(const sw_ptx_reader *reader, const char *name, size_t length)
{
    unsigned long number = name[length] ? strtoul(name + length, NULL, 10) : 0;
    const sw_ptx_symbol *symbol = reader->buckets[bucket_of(name, length)];
    for (; symbol; symbol = symbol->shadowed)
        if ((name[length] ? number < symbol->range : !symbol->range) &&
            strncmp(symbol->meaning.name, name, length) == 0 && !symbol->meaning.name[length])
            break;
    return symbol;
}

bool sw_ptx_resolve(const sw_ptx_reader *reader, sw_ptx_operand *operand)
{
    const char *name = operand->name;
    size_t length = strlen(name), stem = length;
    while (stem && isdigit((unsigned char)name[stem - 1]))
        stem--;
    const sw_ptx_symbol *symbol = find(reader, name, length);
    const sw_ptx_symbol *range = stem < length ? find(reader, name, stem) : NULL;
    if (range && (!symbol || range->depth > symbol->depth))
        symbol = range;
    if (!symbol)
        return false;
    sw_ptx_operand meaning = symbol->meaning;
    meaning.index += symbol->range ? (uint32_t)strtoul(name + stem, NULL, 10) : 0;
    meaning.name = name;
    meaning.value = operand->value;
    meaning.is_negated = operand->is_negated;
    *operand = meaning;
    return true;
}

void sw_ptx_leave_block(sw_ptx_reader *reader, size_t unresolved)
{
    sw_ptx_operand **names = (sw_ptx_operand **)(void *)reader->unresolved.data;
    size_t kept = unresolved / sizeof(sw_ptx_operand *);
    for (size_t i = kept; i < reader->unresolved.size / sizeof(sw_ptx_operand *); i++) {
        sw_ptx_operand meaning = *names[i];
        if (sw_ptx_resolve(reader, &meaning) &&
            (meaning.kind == SW_PTX_LABEL || meaning.kind == SW_PTX_LIST)) {
            *names[i] = meaning;
            /* An outer label may yet be hidden by one of a block in between. */
            if (find(reader, meaning.name, strlen(meaning.name))->depth == reader->depth)
                continue;
        }
        names[kept++] = names[i];
    }
    reader->unresolved.size = kept * sizeof(sw_ptx_operand *);
    for (; reader->newest && reader->newest->depth == reader->depth; reader->newest = reader->newest->older)
        reader->buckets[reader->newest->bucket] = reader->newest->shadowed;
    reader->depth--;
}
