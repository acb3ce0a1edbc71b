#include "reports/results/merge.h"

#include "reports/text/describe.h"

#include <stdlib.h>
#include <string.h>

struct sw_merge {
    bool retries;
    json_t *merged, *devices, *tests;
    json_t *paths;          /* of the files so far */
    json_t *device_numbers; /* from what identifies a device to its place in `devices` */
    json_t *entries;        /* from device and test to [place in `tests`, place in `paths`] */
    json_t *facts;          /* from what must not differ between files to [value, place in `paths`] */
    json_t *splits;         /* from back end and number of shards to { "backend", "shards", "present" } */
    json_t *jobs;           /* from device and shard to whether an attempt was complete */
    sw_text key;
};

sw_merge *sw_merge_open(bool retries)
{
    sw_merge *merge = malloc(sizeof *merge);
    if (merge)
        *merge = (sw_merge){ .retries = retries,
                             .devices = json_array(),
                             .tests = json_array(),
                             .paths = json_array(),
                             .device_numbers = json_object(),
                             .entries = json_object(),
                             .facts = json_object(),
                             .splits = json_object(),
                             .jobs = json_object() };
    return merge;
}

void sw_merge_close(sw_merge *merge)
{
    if (!merge)
        return;
    json_t *owned[] = { merge->merged,  merge->devices, merge->tests,  merge->paths, merge->device_numbers,
                        merge->entries, merge->facts,   merge->splits, merge->jobs };
    for (size_t i = 0; i < SW_COUNT(owned); i++)
        json_decref(owned[i]);
    sw_text_close(&merge->key);
    free(merge);
}

/* Set the current key of `map`. Takes the reference. */
static void remember(sw_merge *merge, json_t *map, json_t *value)
{
    merge->key.failed |= json_object_set_new(map, sw_text_string(&merge->key), value) != 0;
}

static json_t *recall(const sw_merge *merge, const json_t *map)
{
    return json_object_get(map, sw_text_string(&merge->key));
}

static json_int_t this_file(const sw_merge *merge)
{
    return (json_int_t)json_array_size(merge->paths) - 1;
}

static const char *path_of(const sw_merge *merge, const json_t *pair)
{
    return json_string_value(
        json_array_get(merge->paths, (size_t)json_integer_value(json_array_get(pair, 1))));
}

/* Refuse `value` if an earlier file gave another for the current key, which names it. */
static sw_status agree(sw_merge *merge, const json_t *value, sw_diag *diag)
{
    const json_t *earlier = recall(merge, merge->facts);
    if (value && !earlier)
        remember(merge, merge->facts, json_pack("[O, I]", value, this_file(merge)));
    if (!value || !earlier || json_equal(json_array_get(earlier, 0), value))
        return SW_OK;
    sw_text values = { 0 };
    sw_json_put(&values, value);
    sw_text_put(&values, " here, but ");
    sw_json_put(&values, json_array_get(earlier, 0));
    sw_diag_set(diag, "mismatched suites: %.200s is %.300s in %s", sw_text_string(&merge->key),
                sw_text_string(&values), path_of(merge, earlier));
    sw_text_close(&values);
    return SW_ERR_INPUT;
}

static sw_status agree_on_run(sw_merge *merge, const json_t *run, sw_diag *diag)
{
    static const struct {
        const char *key, *label;
    } facts[] = { { "tests", "the number of tests" },
                  { "suite", "the hash of the suite" },
                  { "via", "--via" },
                  { "jit", "--jit" } };
    for (size_t i = 0; i < SW_COUNT(facts); i++) {
        sw_text_clear(&merge->key);
        sw_text_put(&merge->key, facts[i].label);
        SW_TRY(agree(merge, json_object_get(run, facts[i].key), diag));
    }
    return SW_OK;
}

static sw_status agree_on_test(sw_merge *merge, const json_t *device, const json_t *test, sw_diag *diag)
{
    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "the model for %s", sw_field_text(device, "backend"));
    SW_TRY(agree(merge, json_object_get(test, "model"), diag));
    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "the hash of test '%s'", sw_field_text(test, "name"));
    if (json_object_get(test, "index"))
        sw_text_format(&merge->key, " (number %.0f)", sw_field_number(test, "index"));
    return agree(merge, json_object_get(test, "hash"), diag);
}

/* Under a scheduler every card is ordinal 0, so the ordinal counts only where there is no UUID. */
static size_t number_device(sw_merge *merge, const json_t *device)
{
    static const char *const facts[] = { "backend", "host", "uuid", "name", "driver", "compiler" };
    sw_text_clear(&merge->key);
    for (size_t i = 0; i < SW_COUNT(facts); i++)
        sw_text_format(&merge->key, "%s\n", sw_field_text(device, facts[i]));
    if (!*sw_field_text(device, "uuid"))
        sw_text_format(&merge->key, "%.0f", sw_field_number(device, "index"));
    if (!recall(merge, merge->device_numbers)) {
        remember(merge, merge->device_numbers, json_integer((json_int_t)json_array_size(merge->devices)));
        merge->key.failed |=
            json_array_append_new(merge->devices, device ? json_deep_copy(device) : json_object()) != 0;
    }
    return (size_t)json_integer_value(recall(merge, merge->device_numbers));
}

/* Of two attempts: a violation, then one that ran to a verdict, then the longer. */
static bool is_better(const json_t *test, const json_t *earlier)
{
    static const int worth[SW_VERDICT_COUNT + 1] = { [SW_VERDICT_VIOLATION] = 2,
                                                     [SW_VERDICT_SEEN] = 1,
                                                     [SW_VERDICT_HELD] = 1,
                                                     [SW_VERDICT_ERROR] = -1,
                                                     [SW_VERDICT_SKIPPED] = -2 };
    int lead = worth[sw_results_verdict(test)] - worth[sw_results_verdict(earlier)];
    return lead ? lead > 0 : sw_field_number(test, "instances") > sw_field_number(earlier, "instances");
}

static sw_status add_test(sw_merge *merge, json_t *test, size_t device, sw_diag *diag)
{
    merge->key.failed |= json_object_set_new(test, "device", json_integer((json_int_t)device)) != 0;
    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "%zu %.0f %s %s", device, sw_field_number(test, "index"),
                   sw_field_text(test, "hash"), sw_field_text(test, "name"));
    const json_t *entry = recall(merge, merge->entries);
    if (!entry) {
        remember(merge, merge->entries,
                 json_pack("[I, I]", (json_int_t)json_array_size(merge->tests), this_file(merge)));
        merge->key.failed |= json_array_append(merge->tests, test) != 0;
        return SW_OK;
    }
    if (!merge->retries)
        return sw_fail(
            diag, SW_ERR_INPUT,
            "test '%.200s' stands twice for one device: here and in %s. If one is a retry, do not drop the "
            "other: --retries merges both and keeps every violation",
            sw_field_text(test, "name"), path_of(merge, entry));
    size_t place = (size_t)json_integer_value(json_array_get(entry, 0));
    if (is_better(test, json_array_get(merge->tests, place)))
        json_array_set(merge->tests, place, test);
    return SW_OK;
}

/* Shards count for one back end: one that fell back to the cpu does not fill a gap among the GPUs. */
static void add_shard(sw_merge *merge, const json_t *results, const json_t *device)
{
    const json_t *run = json_object_get(results, "run");
    double shard = sw_field_number(run, "shard"),
           shards = sw_field_number(run, "shards") > 1 ? sw_field_number(run, "shards") : 1;
    size_t number = device ? number_device(merge, device) : 0;
    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "%zu %.0f/%.0f", number, shard, shards);
    remember(merge, merge->jobs,
             json_boolean(sw_results_complete(results) || json_is_true(recall(merge, merge->jobs))));

    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "%s %.0f", sw_field_text(device, "backend"), shards);
    if (!recall(merge, merge->splits))
        remember(merge, merge->splits,
                 json_pack("{s:s, s:f, s:{}}", "backend", sw_field_text(device, "backend"), "shards", shards,
                           "present"));
    json_t *present = json_object_get(recall(merge, merge->splits), "present");
    sw_text_clear(&merge->key);
    sw_text_format(&merge->key, "%.0f", shard);
    remember(merge, present, json_true());
}

static sw_status add_file(sw_merge *merge, json_t *results, sw_diag *diag)
{
    const json_t *devices = json_object_get(results, "devices");
    json_t *seed = json_object_get(results, "seed"), *test;
    SW_TRY(agree_on_run(merge, json_object_get(results, "run"), diag));
    size_t i;
    for (i = 0; i == 0 || i < json_array_size(devices); i++)
        add_shard(merge, results, json_array_get(devices, i));
    json_array_foreach(json_object_get(results, "tests"), i, test) {
        const json_t *device = sw_results_device(results, test);
        SW_TRY(agree_on_test(merge, device, test, diag));
        if (seed && !json_equal(seed, json_object_get(merge->merged, "seed")) &&
            !json_object_get(test, "seed"))
            merge->key.failed |= json_object_set(test, "seed", seed) != 0;
        SW_TRY(add_test(merge, test, number_device(merge, device), diag));
    }
    return sw_text_status(&merge->key, diag);
}

sw_status sw_merge_add(sw_merge *merge, json_t *results, const char *path, sw_diag *diag)
{
    if (!merge->merged)
        merge->merged = json_copy(results);
    if (!merge->merged || json_array_append_new(merge->paths, json_string_nocheck(path)) != 0)
        return sw_fail_nomem(diag);
    sw_status status = add_file(merge, results, diag);
    if (status != SW_OK)
        sw_diag_file(diag, path);
    return status;
}

static sw_status check_shards(const json_t *split, sw_diag *diag)
{
    enum { MAX_NAMED = 16 };
    const json_t *present = json_object_get(split, "present");
    double shards = sw_field_number(split, "shards"), missing = shards - (double)json_object_size(present);
    if (missing <= 0)
        return SW_OK;
    sw_text list = { 0 };
    for (size_t shard = 0, named = 0; named < MAX_NAMED && (double)shard < shards; shard++) {
        char key[24];
        snprintf(key, sizeof key, "%zu", shard);
        if (!json_object_get(present, key))
            sw_text_format(&list, "%s%s/%.0f", named++ ? ", " : "", key, shards);
    }
    sw_diag_set(diag, "missing shard%s %s%s of the run on back end '%s'", missing > 1 ? "s" : "",
                sw_text_string(&list), missing > MAX_NAMED ? ", ..." : "", sw_field_text(split, "backend"));
    sw_text_close(&list);
    return SW_ERR_INPUT;
}

/* An attempt that was cut short is made good by a whole one of its shard, on any device if retries are
 * allowed. */
static bool has_whole_attempt(const sw_merge *merge, const char *job)
{
    const char *key;
    json_t *complete;
    json_object_foreach(merge->jobs, key, complete)
        if (json_is_true(complete) && strcmp(strchr(key, ' '), strchr(job, ' ')) == 0)
            return true;
    return false;
}

static bool is_complete(sw_merge *merge)
{
    const char *key;
    json_t *value;
    json_object_foreach(merge->jobs, key, value)
        if (json_is_false(value) && !(merge->retries && has_whole_attempt(merge, key)))
            return false;
    json_t *indexes = json_object();
    size_t i;
    json_array_foreach(merge->tests, i, value) {
        sw_text_clear(&merge->key);
        sw_text_format(&merge->key, "%.0f",
                       json_object_get(value, "index") ? sw_field_number(value, "index") : (double)i);
        remember(merge, indexes, json_true());
    }
    bool whole =
        (double)json_object_size(indexes) >= sw_field_number(json_object_get(merge->merged, "run"), "tests");
    json_decref(indexes);
    return whole;
}

sw_status sw_merge_finish(sw_merge *merge, const json_t **out, sw_diag *diag)
{
    const char *key;
    json_t *split, *run = json_object_get(merge->merged, "run");
    json_object_foreach(merge->splits, key, split)
        SW_TRY(check_shards(split, diag));
    json_t *fields = json_pack("{s:b, s:O, s:O}", "complete", is_complete(merge), "devices", merge->devices,
                               "tests", merge->tests);
    if (json_object_update_new(merge->merged, fields) != 0 ||
        (json_is_object(run) &&
         json_object_update_new(run, json_pack("{s:i, s:i}", "shard", 0, "shards", 1)) != 0))
        return sw_fail_nomem(diag);
    *out = merge->merged;
    SW_TRY(sw_text_status(&merge->key, diag));
    return sw_results_sort(merge->merged, diag);
}
