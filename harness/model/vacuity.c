#include "model/vacuity.h"

#include "base/spelling.h"

#include <string.h>

/* What a value may have reached, by data or by control, whatever the order of the instructions. */
typedef struct {
    uint64_t locations, registers[SW_MAX_THREADS];
    uint64_t branches; /* threads, some of whose branches it decides */
} reach;

static uint64_t bit(int index)
{
    return index == SW_NONE ? 0 : (uint64_t)1 << index;
}

static uint64_t location_bit(const sw_test *test, sw_address address)
{
    return address.base == SW_NONE ? 0 : bit(sw_location_root(test, address.base));
}

static uint64_t locations_read(const sw_test *test, const sw_instruction *at)
{
    return location_bit(test, at->source) |
           (sw_op_is(at->op, SW_READS) ? location_bit(test, at->address) : 0);
}

static void spread(const sw_test *test, int t, const sw_instruction *at, reach *found)
{
    if (!(found->locations & locations_read(test, at)) && !(found->registers[t] & sw_registers_read(at)) &&
        !(found->branches & bit(t)))
        return;
    found->registers[t] |= sw_registers_written(at);
    found->locations |= sw_op_is(at->op, SW_WRITES) ? location_bit(test, at->address) : 0;
    found->branches |= sw_op_is(at->op, SW_BRANCHES) ? bit(t) : 0;
}

static bool target_depends_on(const sw_test *test, int location)
{
    reach found = { .locations = bit(location) }, before;
    do {
        before = found;
        for (int t = 0; t < test->thread_count; t++)
            for (int i = 0; i < test->threads[t].code_count; i++)
                spread(test, t, &test->threads[t].code[i], &found);
    } while (memcmp(&before, &found, sizeof found) != 0);
    for (int c = 0; c < test->column_count; c++) {
        const sw_column *column = &test->columns[c];
        bool is_reached = column->thread == SW_NONE
                              ? found.locations & bit(sw_location_root(test, column->index))
                              : found.registers[column->thread] & bit(column->index);
        if (is_reached && (sw_prop_mentions(test->question, c) || sw_prop_mentions(test->filter, c)))
            return true;
    }
    return false;
}

static void note_unset(const sw_test *test, int location, sw_note_list *hazards)
{
    const char *name = test->locations[location].name;
    sw_guess guess = { .word = { name, (int)strlen(name) } };
    for (int other = 0; other < test->location_count; other++)
        if (other != location)
            sw_guess_consider(&guess, test->locations[other].name);
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            if (locations_read(test, &test->threads[t].code[i]) & bit(location))
                sw_note_add(hazards, sw_hazard_name(SW_HAZARD_VACUOUS), test->threads[t].code[i].line,
                            "the target depends on %s, which is read but neither declared nor written%s",
                            name, guess.hint);
}

bool sw_note_vacuity(const sw_test *test, const sw_allowed *allowed, bool all_states, sw_note_list *hazards)
{
    bool found = test->filter && allowed->can_end && all_states && !allowed->state_count;
    if (found)
        sw_note_add(hazards, sw_hazard_name(SW_HAZARD_VACUOUS), test->filter_line,
                    "no execution passes the filter, so the question is never asked");
    for (int i = 0; i < test->location_count; i++) {
        if (sw_location_is_unset(test, i) && target_depends_on(test, i)) {
            note_unset(test, i, hazards);
            found = true;
        }
    }
    return found;
}
