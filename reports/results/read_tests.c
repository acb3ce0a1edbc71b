#include "reports/results/read_tests.h"

#include "reports/results/fields.h"
#include "reports/results/files.h"
#include "reports/results/recurring.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRIES_A_TURN = 256, MOST_THREADS = 16, FEW_STATES = 16, RECURRING_BYTES = 24 << 20 };

sw_status sw_json_parse(const char *text, size_t size, json_t **out, sw_diag *diag)
{
    json_error_t error;
    *out = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return SW_OK;
    bool has_nul = json_error_code(&error) == json_error_null_character;
    sw_diag_set(diag, "bad JSON: %s", has_nul ? "a string holds a NUL character" : error.text);
    diag->line = error.line > 0 ? (unsigned)error.line : 1;
    return SW_ERR_INPUT;
}

/* The usual case, which needs no keys: few states, written alike. */
static bool is_plainly_allowed(const json_t *states, const json_t *observed)
{
    size_t i, count = json_array_size(states);
    json_t *row;
    json_array_foreach(observed, i, row) {
        size_t tried = 0; /* both lists are sorted */
        while (tried < count && count <= FEW_STATES &&
               !json_equal(json_array_get(states, (i + tried) % count), json_object_get(row, "state")))
            tried++;
        if (tried == count || count > FEW_STATES || json_is_false(json_object_get(row, "allowed")))
            return false;
    }
    return true;
}

/* A state outside the allowed set is a violation, whatever milder verdict or flag an edited file gives. A
 * search that was cut short may have missed the state. */
static sw_status find_violation(json_t *test, sw_diag *diag)
{
    const json_t *states = json_object_get(test, "allowed");
    if (sw_results_verdict(test) <= SW_VERDICT_VIOLATION || *sw_field_text(test, "incomplete") ||
        is_plainly_allowed(states, json_object_get(test, "observed")))
        return SW_OK;
    json_t *allowed = json_object(), *item;
    size_t i;
    int failed = 0;
    json_array_foreach(states, i, item)
        failed |= json_object_set_new(allowed, sw_state_key_of(item).text, json_true());
    json_array_foreach(json_object_get(test, "observed"), i, item) {
        if (json_is_array(states) &&
            !json_object_get(allowed, sw_state_key_of(json_object_get(item, "state")).text))
            failed |= json_object_set_new(item, "allowed", json_false());
        if (json_is_false(json_object_get(item, "allowed")) && sw_field_number(item, "count") > 0)
            failed |= json_object_set_new(test, "verdict", json_string("violation"));
    }
    json_decref(allowed);
    return failed ? sw_fail_nomem(diag) : SW_OK;
}

sw_status sw_entry_check(const json_t *results, json_t *test, sw_diag *diag)
{
    const char *name = sw_field_text(test, "name");
    if (sw_record_check(test, SW_JSON_TEST, diag) != SW_OK)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': %s", name, diag->message);
    if (json_object_get(test, "verdict") && sw_results_verdict(test) == SW_VERDICT_COUNT)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': unknown verdict '%.80s'", name,
                       sw_field_text(test, "verdict"));
    if (json_object_get(test, "device") && !sw_results_device(results, test))
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': \"device\" is %.0f, but \"devices\" lists %zu",
                       name, sw_field_number(test, "device"), sw_field_size(results, "devices"));
    return find_violation(test, diag);
}

typedef struct {
    const json_t *results;
    const sw_briefing *briefing;
    const sw_span *spans;
    json_t **entries;
    size_t count;
    atomic_size_t claimed;
} shared_work;

typedef struct {
    shared_work *work;
    pthread_t thread;
    sw_text text, decoded;
    sw_recurring recurring;
    json_t *shared; /* for sw_brief_make */
    size_t at;      /* the entry in hand, or at fault */
    sw_status status;
    sw_diag diag;
} entry_reader;

/* A third of an indented file is indentation, over which jansson is slow. */
static void drop_indentation(sw_text *text)
{
    char *to = memchr(text->data, '\n', text->size);
    if (!to)
        return;
    for (const char *from = to, *end = text->data + text->size; from < end;) {
        *to++ = '\n';
        from += 1 + strspn(from + 1, " ");
        const char *next = memchr(from, '\n', (size_t)(end - from));
        size_t length = (size_t)((next ? next : end) - from);
        memmove(to, from, length);
        to += length;
        from += length;
    }
    *to = '\0';
    text->size = (size_t)(to - text->data);
}

/* Whether a letter of a key may be written as an escape, which sw_brief_put would not follow. */
static bool escapes_letters(const char *text)
{
    while ((text = strstr(text, "\\u00")) != NULL)
        if (*(text += 4) >= '5' && *text <= '7')
            return true;
    return false;
}

/* An entry stays whole if its text does not say what it holds. */
static sw_status read_entry(entry_reader *r, sw_span span, json_t **out)
{
    const sw_briefing *briefing = r->work->briefing;
    sw_text_clear(&r->text);
    sw_spool_read(&briefing->spool, span.offset, span.size, &r->text);
    SW_TRY(sw_text_status(&r->text, &r->diag));
    drop_indentation(&r->text);
    bool stays_whole = !briefing->fields || escapes_letters(r->text.data);
    *out = stays_whole ? NULL : sw_recurring_parse(&r->recurring, &r->text);
    if (!*out && sw_json_parse(r->text.data, r->text.size, out, &r->diag) != SW_OK) {
        stays_whole = true;
        SW_TRY(sw_text_from_file(&r->text, &r->decoded, &r->diag));
        SW_TRY(sw_json_parse(r->decoded.data, r->decoded.size, out, &r->diag));
    }
    sw_verdict written = sw_results_verdict(*out);
    SW_TRY(sw_entry_check(r->work->results, *out, &r->diag));
    if (stays_whole || sw_results_verdict(*out) != written)
        return SW_OK;
    json_t *whole = *out;
    *out = sw_brief_make(briefing, whole, span, r->shared);
    json_decref(whole);
    return *out ? SW_OK : sw_fail_nomem(&r->diag);
}

static void *read_entries(void *argument)
{
    entry_reader *r = argument;
    shared_work *work = r->work;
    r->shared = json_object();
    while (r->status == SW_OK && (r->at = atomic_fetch_add(&work->claimed, ENTRIES_A_TURN)) < work->count)
        for (size_t end = r->at + ENTRIES_A_TURN; r->at < end && r->at < work->count; r->at++)
            if ((r->status = read_entry(r, work->spans[r->at], &work->entries[r->at])) != SW_OK)
                break;
    if (r->status != SW_OK) {
        atomic_store(&work->claimed, work->count);
        r->diag.line = work->spans[r->at].line + (r->diag.line ? r->diag.line - 1 : 0);
    }
    json_decref(r->shared);
    sw_recurring_close(&r->recurring);
    sw_text_close(&r->text);
    sw_text_close(&r->decoded);
    return NULL;
}

static sw_status read_on_all_processors(shared_work *work, sw_diag *diag)
{
    entry_reader readers[MOST_THREADS] = { { .work = work } };
    cpu_set_t allowed;
    size_t processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1,
           started = 1;
    size_t turns = work->count / ENTRIES_A_TURN + 1, wanted = processors < turns ? processors : turns;
    wanted = wanted < MOST_THREADS ? wanted : MOST_THREADS;
    readers[0].recurring.budget = RECURRING_BYTES / wanted;
    for (; started < wanted; started++) {
        readers[started] = (entry_reader){ .work = work, .recurring.budget = RECURRING_BYTES / wanted };
        if (pthread_create(&readers[started].thread, NULL, read_entries, &readers[started]) != 0)
            break;
    }
    read_entries(&readers[0]);
    const entry_reader *first = &readers[0];
    for (const entry_reader *r = readers + 1; r < readers + started; r++) {
        pthread_join(r->thread, NULL);
        if (r->status != SW_OK && (first->status == SW_OK || r->at < first->at))
            first = r;
    }
    if (first->status != SW_OK)
        *diag = first->diag;
    return first->status;
}

sw_status sw_entries_read(json_t *results, const sw_outline *outline, const sw_briefing *briefing,
                          sw_diag *diag)
{
    size_t count = outline->spans.size / sizeof(sw_span);
    shared_work work = {
        results, briefing, (const void *)outline->spans.data, calloc(count + 1, sizeof(json_t *)), count, 0
    };
    if (!work.entries)
        return sw_fail_nomem(diag);
    sw_status status = read_on_all_processors(&work, diag);
    for (size_t i = 0; i < count; i++)
        if (work.entries[i])
            json_array_set_new(json_object_get(results, "tests"), i, work.entries[i]);
    free(work.entries);
    return status;
}
