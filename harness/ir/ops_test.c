/* The last table of the instruction reference is the instruction table. A failure prints the rows to put
 * there. */

#include "base/expect.h"
#include "base/file.h"
#include "ir/ops.h"

static void put_row(const sw_op_info *op, sw_text *out)
{
    sw_text_put(out, "|");
    for (const sw_spelling *spelling = op->spellings; spelling->name; spelling++)
        sw_text_format(out, " `%s%s%s`", spelling->name, op->suffix ? "." : "", op->suffix ? op->suffix : "");
    sw_text_put(out, " |");
    for (sw_test_order order = SW_ORDER_WEAK; order <= SW_ORDER_SC; order++)
        if (op->orders >> order & 1)
            sw_text_format(out, order == op->default_order ? " **%s**" : " %s", sw_test_order_name(order));
    if (op->call)
        sw_text_format(out, " | host | `%s` |\n", op->call);
    else
        sw_text_format(out, " | sm_%u | %s |\n", op->sm ? op->sm : 70, op->clause ? op->clause : "not PTX");
}

int main(void)
{
    sw_text page = { 0 }, table = { 0 };
    sw_diag diag = { 0 };
    EXPECT_INT(sw_file_read("docs/reference/instructions.md", 1 << 20, &page, &diag), SW_OK);
    for (size_t op = 0; op < sw_op_count; op++) {
        EXPECT(sw_ops[op].noun && sw_ops[op].operands); /* no number is left out */
        if (sw_ops[op].spellings[0].name)
            put_row(&sw_ops[op], &table);
    }
    const char *rows = strstr(sw_text_string(&page), "| `ld` ");
    if (!EXPECT(rows && strcmp(rows, sw_text_string(&table)) == 0))
        fputs(sw_text_string(&table), stdout);
    sw_text_close(&page);
    sw_text_close(&table);
    return sw_expect_status();
}
