/* AMD's machine code, as clang -S or llvm-objdump -d --symbolize-operands writes it. */
#include "audit/read.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_operand(const char *word)
{
    bool is_register = strchr("vsa", *word) && (isdigit((unsigned char)word[1]) || word[1] == '[');
    return is_register || strcmp(word, "off") == 0 || strcmp(word, "null") == 0;
}

static void read_instruction(sw_reader *reader, char *line)
{
    sw_insn insn = { 0 };
    sw_text text = { 0 };
    const char *last = "";
    for (const char *word; (word = strsep(&line, " \t,"));) {
        if (starts(word, "offset:"))
            insn.offset = strtol(word + strlen("offset:"), NULL, 0);
        else if (*word && !is_operand(word))
            sw_text_format(&text, "%s%s", text.size ? " " : "", last = word);
    }
    reader->failed |= text.failed;
    insn.text = sw_reader_keep(reader, sw_text_string(&text), text.size);
    sw_text_close(&text);
    if (starts(insn.text, "s_branch") || starts(insn.text, "s_cbranch"))
        insn.target = sw_reader_keep(reader, last, strlen(last));
    insn.stops =
        starts(insn.text, "s_branch") || starts(insn.text, "s_endpgm") || starts(insn.text, "s_trap");
    sw_reader_add(reader, insn);
}

/* "name:" or "0000000000001000 <name>:". Local labels are .LBB0_1 and L1. */
static void read_label(sw_reader *reader, const char *line)
{
    const char *name = strchr(line, '<') ? strchr(line, '<') + 1 : line;
    size_t length = strcspn(name, ">:");
    if (*name == '.' || (*name == 'L' && isdigit((unsigned char)name[1])))
        sw_reader_label(reader, name, length);
    else
        sw_reader_begin(reader, name, length);
}

void sw_read_amd(sw_reader *reader, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        line[strcspn(line, ";/")] = '\0';
        char *at = line + strspn(line, " \t");
        if (starts(at, ".amdgpu_metadata"))
            return;
        if (at == line && strchr(line, ':'))
            read_label(reader, line);
        else if (starts(at, ".long") && reader->routines && reader->routines->count &&
                 !reader->routines->code[reader->routines->count - 1].label &&
                 !reader->routines->code[reader->routines->count - 1].stops)
            sw_reader_refuse(reader, at); /* bytes among the instructions */
        else if (*at && *at != '.')
            read_instruction(reader, at);
    }
}
