/* The comparisons that a kernel follows agree with the language's own evaluation, on every small state. */
#include "base/expect.h"
#include "codegen/question.h"
#include "syntax/parse.h"

static const char *const questions[] = {
    "exists (x==1)",
    "forall (x==1 \\/ y!=0 /\\ z<1)",
    "~exists (~(x>=y \\/ z<=0) /\\ (x>-1 \\/ y==z))",
    "filter (z!=1 \\/ x==y)\nforall (~(x==0 /\\ y==0))",
    "locations [x; y;]\nexists 0==0",
};

int main(void)
{
    for (size_t i = 0; i < SW_COUNT(questions); i++) {
        sw_arena arena = { 0 };
        sw_diag diag = { 0 };
        const sw_test *test;
        const char *source =
            sw_arena_format(&arena, "PTX q\n{x=0;y=0;z=0;}\nP0@cta 0,gpu 0;\nst x,1;\n%s", questions[i]);
        sw_test_parse(&arena, "q", source, strlen(source), &test, &diag);
        const sw_comparison *question =
            EXPECT_STRING(diag.message, "") ? sw_question_make(&arena, test) : NULL;
        for (sw_value n = 0; question && n < 64; n++) {
            const sw_value values[] = { n % 4 - 1, n / 4 % 4 - 1, n / 16 - 1 };
            bool passes = !test->filter || sw_prop_holds(test->filter, values);
            EXPECT(sw_question_holds(question, values) == (passes && sw_state_is_target(test, values)));
        }
        sw_arena_close(&arena);
    }
    return sw_expect_status();
}
