#ifndef SW_VET_COMPILE_H
#define SW_VET_COMPILE_H

/* From a .cu file to PTX with line information, by the toolkit's nvcc. */

#include "base/arena.h"
#include "base/text.h"

enum { SW_MOST_WORDS = 4096 };

/* The words of a command line, followed by NULL. Start it as { 0 }. */
typedef struct {
    const char *items[SW_MOST_WORDS + 1];
    size_t count;
} sw_words;

sw_status sw_words_add(sw_words *words, const char *word, sw_diag *diag);

/* Add the words of `length` characters, which quotes and backslashes group as a shell's do. */
sw_status sw_words_split(sw_arena *arena, const char *text, size_t length, sw_words *words, sw_diag *diag);

/* Add those of `flags` that bear on device code, such as -I, -D and -std, with paths relative to `folder`.
 * None of them makes a compiler run another program. *dropped is set to the first other one, or NULL. */
sw_status sw_flags_select(sw_arena *arena, const sw_words *flags, const char *folder, sw_words *out,
                          const char **dropped, sw_diag *diag);

/* The same, of the entry for `path` in a compile_commands.json, or in the folder that has one. */
sw_status sw_flags_from_database(sw_arena *arena, const char *database, const char *path, sw_words *out,
                                 sw_diag *diag);

/* Append the PTX. A source that does not compile gives SW_ERR_INPUT, with what the compiler said in `log`. */
sw_status sw_compile_to_ptx(const char *path, const sw_words *flags, sw_text *ptx, sw_text *log,
                            sw_diag *diag);

#endif
