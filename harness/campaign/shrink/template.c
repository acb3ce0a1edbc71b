#include "campaign/shrink/template.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { MOST_HELPERS = 64 };

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    return length + (line[length] == '\n');
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static const sw_template_part *find_part(const sw_template_part *part, const char *name)
{
    while (part->name && !(sw_starts_with(name, part->name) && word_length(name) == strlen(part->name)))
        part++;
    return part;
}

void sw_template_fill(const char *text, const sw_template_part *parts, void *context, sw_text *out)
{
    bool is_chosen = true;
    for (const char *line = text; *line; line += line_length(line)) {
        const sw_template_part *slot = sw_starts_with(line, "/* @") ? find_part(parts, line + 4) : NULL;
        if (sw_starts_with(line, "#if "))
            is_chosen = find_part(parts, line + 4)->is_set;
        else if (sw_starts_with(line, "#else") || sw_starts_with(line, "#endif"))
            is_chosen = !is_chosen || sw_starts_with(line, "#endif");
        else if (is_chosen && slot && slot->put)
            slot->put(context, out);
        else if (is_chosen)
            sw_text_append(out, line, line_length(line));
    }
}

/* ---- Helpers */

typedef struct {
    const char *line, *name;
} helper_line;

typedef struct {
    helper_line lines[MOST_HELPERS];
    size_t count;
    uint64_t used;
} helper_set;

/* The next name of ours before `end`, outside comments; or NULL. */
static const char *next_name(const char *at, const char *end)
{
    for (; at && at < end; at += word_length(at) ? word_length(at) : 1) {
        if (sw_starts_with(at, "/*") && !(at = strstr(at, "*/")))
            break;
        if (sw_starts_with(at, "sw_") || sw_starts_with(at, "SW_"))
            return at;
    }
    return NULL;
}

static void list_helpers(const char *text, helper_set *set)
{
    for (const char *line = text; *line && set->count < MOST_HELPERS; line += line_length(line)) {
        const char *end = line + line_length(line), *name = next_name(line, end);
        while (name && !sw_starts_with(line, "#define") &&
               !strchr("([{=", name[word_length(name) + strspn(name + word_length(name), " ")]))
            name = next_name(name + word_length(name), end);
        if (name)
            set->lines[set->count++] = (helper_line){ line, name };
    }
}

/* That of "sw_atomic_load_u32" is 4. */
static size_t suffix_length(const char *name)
{
    size_t length = word_length(name), digits = 0;
    while (digits < length && isdigit((unsigned char)name[length - 1 - digits]))
        digits++;
    bool is_typed = digits && length > digits + 5 && name[length - digits - 2] == '_' &&
                    strchr("ui", name[length - digits - 1]);
    return is_typed && name[length] == '(' ? digits + 2 : 0;
}

static bool mark_used(helper_set *set, const char *name)
{
    size_t length = word_length(name) - suffix_length(name);
    for (size_t i = 0; i < set->count; i++) {
        const helper_line *each = &set->lines[i];
        if (word_length(each->name) != length || strncmp(each->name, name, length) != 0)
            continue;
        const char *end = each->line + line_length(each->line);
        bool is_new = !(set->used >> i & 1);
        set->used |= (uint64_t)1 << i;
        for (const char *at = each->line; is_new && (at = next_name(at, end)) != NULL; at += word_length(at))
            mark_used(set, at);
        return true;
    }
    return false;
}

/* The launcher's own types, and the functions of the threads. */
static bool is_built_in(const char *name)
{
    bool is_integer =
        word_length(name) <= strlen("sw_u64") && strchr("ui", name[3]) && isdigit((unsigned char)name[4]);
    return is_integer || sw_starts_with(name, "sw_instance") || sw_starts_with(name, "sw_thread_p");
}

static bool is_defined_before(const char *code, const char *end, const char *name)
{
    for (const char *at = code; (at = strstr(at, "#define ")) != NULL && at < end;)
        if (word_length(at += strlen("#define ")) == word_length(name) &&
            strncmp(at, name, word_length(name)) == 0)
            return true;
    return false;
}

static void put_without_suffixes(const char *from, const char *end, sw_text *out)
{
    for (const char *name; (name = next_name(from, end)) != NULL; from = name + word_length(name))
        sw_text_append(out, from, (size_t)(name - from) + word_length(name) - suffix_length(name));
    sw_text_append(out, from, (size_t)(end - from));
}

sw_status sw_template_add_helpers(const char *code, const char *mark, const char *helpers, sw_text *out,
                                  sw_diag *diag)
{
    helper_set set = { .count = 0 };
    const char *end = code + strlen(code), *place = strstr(code, mark);
    list_helpers(helpers, &set);
    for (const char *name = place; (name = next_name(name, end)) != NULL; name += word_length(name))
        if (!is_built_in(name) && !is_defined_before(code, place, name) && !mark_used(&set, name))
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "it needs %.*s of scopewise's engine",
                           (int)word_length(name), name);
    sw_text_append(out, code, (size_t)(place - code));
    for (size_t i = 0; i < set.count; i++)
        if (set.used >> i & 1)
            sw_text_append(out, set.lines[i].line, line_length(set.lines[i].line));
    put_without_suffixes(place + strlen(mark), end, out);
    return sw_text_status(out, diag);
}
