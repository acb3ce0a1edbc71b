/* Whatever is written can be read: results of seeded shapes, up to the model's limit of states, go through
 * the store, its journal and a merge. */

#include "base/expect.h"
#include "base/file.h"
#include "base/random.h"
#include "reports/results/limits.h"
#include "reports/results/merge.h"
#include "reports/results/store.h"

#include <stdint.h>

static sw_random draw = { 11 };
static sw_diag diag;

static json_t *make_text(void)
{
    static const char *const parts[] = { "\"", "\\",           "{",    "]",        ",",          "\n", "\x1b",
                                         "é",  "\xef\xbf\xbf", "\xff", "\xe2\x82", "\"tests\":[" };
    sw_text text = { 0 };
    for (uint32_t length = sw_random_below(&draw, 40); length; length--)
        sw_text_put(&text, parts[sw_random_below(&draw, SW_COUNT(parts))]);
    json_t *string = sw_json_text(sw_text_string(&text));
    sw_text_close(&text);
    return string;
}

static json_t *make_state(uint32_t number, uint32_t width)
{
    static const json_int_t extremes[] = { 0, 1, -1, INT64_MAX, INT64_MIN };
    json_t *state = json_pack("{sI}", "x", (json_int_t)number);
    for (uint32_t column = 1; column < width; column++) {
        char name[32];
        snprintf(name, sizeof name, "P%u:r0", column);
        json_object_set_new(state, name, json_integer(extremes[sw_random_below(&draw, SW_COUNT(extremes))]));
    }
    return state;
}

/* Where the model's search was cut short, a state that it did not find is no violation. */
static json_t *make_test(size_t index, uint32_t states, uint32_t width)
{
    json_t *allowed = json_array(), *observed = json_array();
    bool incomplete = states < 100 && sw_random_below(&draw, 3) == 0;
    for (uint32_t i = 0; i < states; i++) {
        json_t *state = make_state(i, width);
        if (!incomplete)
            json_array_append(allowed, state);
        if (i < 100)
            json_array_append_new(observed, json_pack("{sO sI sb}", "state", state, "count",
                                                      (json_int_t)(sw_random_next(&draw) >> 1), "allowed",
                                                      !incomplete));
        json_decref(state);
    }
    return json_pack("{so sI si ss so so so ss*}", "name", make_text(), "index", (json_int_t)index, "device",
                     0, "verdict", "seen", "reason", make_text(), "allowed", allowed, "observed", observed,
                     "incomplete", incomplete ? "a loop bound" : NULL);
}

static void expect_read_back(const char *path, const json_t *tests)
{
    json_t *again;
    if (!EXPECT_INT(sw_results_read(path, NULL, &again, &diag), SW_OK)) {
        sw_diag_print(&diag, stderr);
        return;
    }
    sw_merge *merge = sw_merge_open(false);
    const json_t *merged = NULL;
    EXPECT_INT(sw_merge_add(merge, again, path, &diag), SW_OK);
    EXPECT_INT(sw_merge_finish(merge, &merged, &diag), SW_OK);
    EXPECT(json_equal(json_object_get(merged, "tests"), tests));
    sw_merge_close(merge);
    json_decref(again);
}

static sw_store *open_store(const char *path, json_t **results)
{
    sw_store *store = NULL;
    *results = sw_results_new();
    json_object_set_new(*results, "devices", json_pack("[{so}]", "name", make_text()));
    EXPECT_INT(sw_store_open(path, *results, &store, &diag), SW_OK);
    return store;
}

static void test_shape(const char *path, uint32_t tests, uint32_t states, uint32_t width, bool finish)
{
    json_t *results;
    sw_store *store = open_store(path, &results);
    for (uint32_t i = 0; i < tests; i++)
        EXPECT_INT(sw_store_put(store, make_test(i, states, width), &diag), SW_OK);
    if (finish)
        EXPECT_INT(sw_store_finish(store, true, &diag), SW_OK);
    expect_read_back(path, json_object_get(results, "tests"));
    sw_store_close(store);
    json_decref(results);
}

static void test_what_cannot_be_read_is_not_written(const char *path)
{
    json_t *results, *test = make_test(1, 1, 1), *values = json_array(), *empty = json_array();
    sw_store *store = open_store(path, &results);
    EXPECT_INT(sw_store_put(store, make_test(0, 1, 1), &diag), SW_OK);
    json_t *before = json_deep_copy(json_object_get(results, "tests"));
    for (size_t i = 0; i < SW_ENTRY_MAX_OBJECTS; i++)
        json_array_append(values, empty);
    json_object_set_new(test, "more", values);
    EXPECT_INT(sw_store_put(store, test, &diag), SW_ERR_LIMIT);
    EXPECT_INT(sw_store_finish(store, false, &diag), SW_ERR_LIMIT);
    expect_read_back(path, before);
    sw_store_close(store);
    json_decref(before);
    json_decref(empty);
    json_decref(results);
}

int main(void)
{
    sw_text folder = { 0 };
    char path[4096];
    if (!EXPECT_INT(sw_folder_temporary(&folder, &diag), SW_OK))
        return 1;
    snprintf(path, sizeof path, "%s/results.json", folder.data);
    for (unsigned round = 0; round < 30; round++) {
        uint32_t tests = sw_random_below(&draw, 6), states = 1U << sw_random_below(&draw, 9);
        test_shape(path, tests, states, 1 + sw_random_below(&draw, 64), round % 2);
    }
    test_shape(path, 1, 100000, 11, false);
    test_what_cannot_be_read_is_not_written(path);
    sw_folder_remove(folder.data);
    sw_text_close(&folder);
    return sw_expect_status();
}
