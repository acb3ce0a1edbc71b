#include "base/expect.h"
#include "base/random.h"
#include "reports/results/brief.h"
#include "reports/results/fields.h"
#include "reports/results/limits.h"

#include <stdlib.h>

static sw_status load(const void *text, size_t size, json_t **out, sw_diag *diag)
{
    FILE *stream = fmemopen((void *)text, size, "r");
    sw_status status = sw_results_load(stream, "r.json", NULL, out, diag);
    fclose(stream);
    return status;
}

static void expect_refusal(const char *text, sw_status status, unsigned line, const char *message)
{
    json_t *results;
    sw_diag diag = { 0 };
    sw_briefing briefing = { .fields = SW_IN_BRIEFS };
    FILE *stream = fmemopen((void *)text, strlen(text), "r");
    EXPECT_INT(sw_results_load(stream, "r.json", &briefing, &results, &diag), status);
    fclose(stream);
    sw_spool_close(&briefing.spool);
    diag = (sw_diag){ 0 };
    EXPECT_INT(load(text, strlen(text), &results, &diag), status);
    EXPECT(results == NULL);
    EXPECT_STRING(diag.file, "r.json");
    if (EXPECT_CONTAINS(diag.message, message) && !EXPECT_INT(diag.line, line))
        fprintf(stderr, "  for: %s\n", message);
}

#define START "{\"schema\":1,\"tests\":[\n"

static void test_bad_files(void)
{
    static const struct {
        const char *text;
        unsigned line;
        const char *message;
    } rows[] = {
        { " \n", 1, "it is empty" },
        { "[]", 1, "does not start with '{'" },
        { "\x1f\x8b", 1, "compressed" },
        { "{}", 1, "no number \"schema\"" },
        { "{\"schema\":2,\"tests\":[]}", 1, "schema 2" },
        { "{\"schema\":1}", 1, "\"tests\" is missing" },
        { "{\"schema\":1,\"tests\":{}}", 1, "must be an array" },
        { "{\"schema\":1,\"tests\":[],\"tests\":[]}", 1, "duplicate" },
        { "{\"schema\":1,\"tests\":[],\"run\":{\"shard\":2,\"shards\":2}}", 1, "less than" },
        { "{\"schema\":1,\"\\u0074ests\":[{\"name\":1}]}", 1, "\"name\" must be a string" },
        { START "{\"name\":\"a\"", 2, "cut short" },
        { START "{\"name\":\"a\"},\n]}", 3, "bad JSON" },
        { START "{\"name\":\"a\"}\n{\"name\":\"b\"}]}", 3, "bad JSON" },
        { START "null,{\"name\":\"a\"}]}", 1, "each entry of \"tests\" must be an object" },
        { START "{\"name\":\"a\",\"index\":1\n 2}]}", 3, "bad JSON" },
        { START "{\"name\":\"a\"]]}", 2, "bad JSON" },
        { START "{\"name\":\"a\",\"model\":\"sc\"},\n{\"name\":\"a\",\"model\":\"sc\",\"model\":\"sc\"}]}", 3,
          "duplicate" },
        { START "{\"name\":\"a\",\"model\":\"sc\"},\n{\"model\":\"sc\",\"name\":\"a\",\"model\":\"x\"}]}", 3,
          "duplicate" },
        { START "{\"name\":\"a\",\"model\":\"sc\"},\n{\"name\":\"a\",\"model\":\"sc\",}]}", 3, "bad JSON" },
        { START "{\"name\":\"a\",\"model\":\"sc\"},\n{\"name\":\"a\",\"model\":\"sc\"]]}", 3, "bad JSON" },
        { START "7]}", 1, "each entry of \"tests\" must be an object" },
        { START "{\"name\":\"a\",\n\"racy\":nope}]}", 3, "bad JSON" },
        { START "{\"name\":\n\"a\"}],\n\"seed\":x}", 4, "bad JSON" },
        { START "]} trailing", 2, "bad JSON" },
        { START "{\"name\":\"a\\u0000b\"}]}", 2, "bad JSON" },
        { START "{}]}", 2, "\"name\" is missing" },
        { START "{\"name\":\"a\"},\n{\"name\":\"b\",\"verdict\":\"fine\"}]}", 3,
          "test 'b': unknown verdict 'fine'" },
        { START "{\"name\":\"a\",\"instances\":-1}]}", 2, "\"instances\" must be a number" },
        { START "{\"name\":\"a\",\"observed\":[{\"state\":{}}]}]}", 2,
          "in \"observed\", \"count\" is missing" },
        { START "{\"name\":\"a\",\"allowed\":[{\"x\":[]}]}]}", 2, "each entry of \"allowed\"" },
        { START "{\"name\":\"a\",\"device\":0}]}", 2, "\"devices\" lists 0" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        expect_refusal(rows[i].text, SW_ERR_INPUT, rows[i].line, rows[i].message);
}

static void test_limits(void)
{
    static const struct {
        const char *start, *unit;
        size_t repeats;
        const char *message;
    } rows[] = {
        { "{\"x\":", "[", SW_RESULTS_MAX_DEPTH, "nested deeper" },
        { "{\"tests\":[{\"x\":", "{\"x\":", SW_RESULTS_MAX_DEPTH, "nested deeper" },
        { "{\"tests\":[", "{},", SW_RESULTS_MAX_TESTS + 1, "500000 tests" },
        { "{\"tests\":[{\"x\":[", "0,", SW_ENTRY_MAX_VALUES + 1, "this test has more" },
        { "{\"tests\":[{\"x\":[", "{},", SW_ENTRY_MAX_OBJECTS, "this test has more" },
        { "{\"x\":[", "[],", SW_ENTRY_MAX_OBJECTS, "outside \"tests\" has more" },
        { "{\"tests\":[{\"x\":\"", "aaaaaaaaaaaaaa\\\"", SW_RESULTS_MAX_STRING / 15 + 1,
          "a string is larger" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_text text = { 0 };
        sw_text_put(&text, rows[i].start);
        for (size_t j = 0; j < rows[i].repeats; j++)
            sw_text_put(&text, rows[i].unit);
        expect_refusal(text.data, SW_ERR_LIMIT, 1, rows[i].message);
        sw_text_close(&text);
    }
}

static void test_encodings(void)
{
    static const uint16_t units[] =
        u"\ufeff{\"schema\":1,\r\n\t\"tests\" :\r\n[{\"name\":\"aé€\U0001f600\"}]}";
    for (unsigned form = 0; form < 4; form++) {
        bool big = form & 1;
        unsigned char bytes[sizeof units];
        size_t size = 0;
        for (const uint16_t *unit = units + form / 2; *unit; unit++, size += 2) {
            bytes[size + big] = *unit & 0xff;
            bytes[size + !big] = *unit >> 8;
        }
        json_t *results;
        sw_diag diag = { 0 };
        EXPECT_INT(load(bytes, size, &results, &diag), SW_OK);
        const json_t *test = json_array_get(json_object_get(results, "tests"), 0);
        EXPECT_CONTAINS(sw_field_text(test, "name"),
                        form < 2 ? "aé€\U0001f600" : "a"); /* with no mark, only ASCII */
        json_decref(results);
    }
}

static void test_hidden_violation(void)
{
    static const char text[] =
        "\xef\xbb\xbf" START
        "{\"name\":\"a\",\"verdict\":\"held\",\"observed\":[{\"state\":{},\"count\":1,\"allowed\":false}]},"
        "{\"name\":\"b\",\"verdict\":\"undefined\",\"observed\":[{\"state\":{},\"count\":1,\"allowed\":false}"
        "]},"
        "{\"name\":\"c\",\"verdict\":\"held\",\"observed\":[{\"state\":{},\"count\":0,\"allowed\":false}]}]}";
    static const sw_verdict wanted[] = { SW_VERDICT_VIOLATION, SW_VERDICT_UNDEFINED, SW_VERDICT_HELD };
    json_t *results;
    sw_diag diag = { 0 };
    EXPECT_INT(load(text, strlen(text), &results, &diag), SW_OK);
    for (size_t i = 0; i < SW_COUNT(wanted); i++)
        EXPECT_INT(sw_results_verdict(json_array_get(json_object_get(results, "tests"), i)), wanted[i]);
    json_decref(results);
}

/* Strings full of quotes, backslashes and brackets, long enough to straddle every kind of buffer boundary. */
static void test_write_then_read_is_identity(void)
{
    sw_random random = { 1 };
    for (unsigned round = 0; round < 40; round++) {
        json_t *results = sw_results_new(), *again;
        for (unsigned i = 0; i < 60; i++) {
            char name[2048] = "";
            for (uint32_t at = 0, length = sw_random_below(&random, sizeof name); at < length; at++)
                name[at] = "\"\\{}[],\na"[sw_random_below(&random, 9)];
            json_array_append_new(json_object_get(results, "tests"),
                                  json_pack("{s:s, s:{s:[]}}", "name", name, "stress", "tests"));
            json_object_set_new(results, i % 2 ? "\"tests" : "x", json_pack("[s, i]", name, 1));
        }
        sw_text text = { 0 };
        sw_diag diag = { 0 };
        sw_results_format(results, &text);
        EXPECT_INT(load(text.data, text.size, &again, &diag), SW_OK);
        EXPECT(json_equal(results, again));
        json_decref(again);
        json_decref(results);
        sw_text_close(&text);
    }
}

/* Enough tests for several threads, and enough text for the spool to move to a file. */
static json_t *make_large_results(void)
{
    static char name[9000];
    sw_random random = { 2 };
    json_t *results = sw_results_new();
    json_object_set_new(results, "devices", json_pack("[{}{}]"));
    for (int i = 0; i < 1100; i++) {
        for (size_t at = 0; at + 1 < sizeof name; at++)
            name[at] = "\"\\{}[], \naaaaaaaaaaaaaaaaaaaaaaa"[sw_random_below(&random, 32)];
        json_array_append_new(json_object_get(results, "tests"),
                              json_pack("{si ss s{si s[]} ss si}", "device", i % 2, "name", name + 8990,
                                        "stress", "device", i, "seed", "source", name, "timeouts", i % 3));
    }
    return results;
}

static void test_briefs_give_back_the_whole_entry(void)
{
    json_t *results = make_large_results(), *briefs = NULL, *test;
    char *indented = json_dumps(results, JSON_INDENT(2));
    sw_briefing briefing = { .fields = SW_TABULATED };
    FILE *stream = fmemopen(indented, strlen(indented), "r");
    EXPECT_INT(sw_results_load(stream, "r.json", &briefing, &briefs, &(sw_diag){ 0 }), SW_OK);
    EXPECT(briefing.spool.in_file > 0);
    size_t i, wrong = 0;
    json_array_foreach(json_object_get(results, "tests"), i, test) {
        json_t *brief = json_array_get(json_object_get(briefs, "tests"), i),
               *whole = sw_brief_expand(&briefing, brief);
        wrong += !json_equal(whole, test) || json_object_get(brief, "source");
        json_decref(whole);
        json_object_set_new(test, "seed", json_integer(5));
        json_object_set_new(brief, "seed", json_integer(5));
        sw_text text = { 0 };
        sw_brief_put(&briefing, brief, 0, &text);
        whole = json_loads(sw_text_string(&text), JSON_REJECT_DUPLICATES, NULL);
        wrong += !json_equal(whole, test) || strchr(sw_text_string(&text), '\n');
        json_decref(whole);
        sw_text_close(&text);
    }
    EXPECT_INT(wrong, 0);
    fclose(stream);
    sw_spool_close(&briefing.spool);
    json_decref(briefs);
    json_decref(results);
    free(indented);
}

static void test_first_of_several_errors_is_reported(void)
{
    sw_text text = { 0 };
    sw_text_put(&text, START);
    for (int i = 0; i < 2000; i++)
        sw_text_format(&text, "{\"name\":%s},\n", i >= 511 ? "1" : "\"a\"");
    sw_text_put(&text, "{}]}");
    expect_refusal(text.data, SW_ERR_INPUT, 513, "must be a string");
    sw_text_close(&text);
}

int main(void)
{
    test_bad_files();
    test_limits();
    test_encodings();
    test_hidden_violation();
    test_write_then_read_is_identity();
    test_briefs_give_back_the_whole_entry();
    test_first_of_several_errors_is_reported();
    return sw_expect_status();
}
