#include "base/expect.h"
#include "base/flatten.h"

static int count(const char *text, const char *part)
{
    int found = 0;
    for (; (text = strstr(text, part)) != NULL; text++)
        found++;
    return found;
}

int main(void)
{
#define BASE "#include <scopewise/base.h>\n"
    static const struct {
        const char *source;
        int copies; /* of base.h */
    } rows[] = {
        { BASE BASE, 1 },
        { "#if 0\n" BASE "#endif\n" BASE, 2 }, /* the first may never be read */
        { BASE "#ifdef X\n" BASE "#endif\n", 1 },
        { "  #  include \"codegen/kernel/histogram.h\"\n" BASE, 1 },
        { "/* " BASE " */", 0 },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_text flat = { 0 };
        sw_source_flatten(rows[i].source, &flat);
        EXPECT_INT(count(sw_text_string(&flat), "#define SCOPEWISE_BASE_H"), rows[i].copies);
        EXPECT_INT(count(sw_text_string(&flat), "\n#include <scopewise/"), 0);
        sw_text_close(&flat);
    }

    sw_text flat = { 0 };
    sw_source_flatten("#include <stdio.h>\nno final newline", &flat);
    EXPECT_STRING(flat.data, "#include <stdio.h>\nno final newline");
    sw_text_close(&flat);
    return sw_expect_status();
}
