#include "ir/mbarrier.h"

#include <inttypes.h>

typedef struct {
    int64_t parity, is_from_init, pending, expected, bytes;
} mbarrier;

/* Each count has 20 bits, and the bytes take the 22 at the top with their sign. A state with a fault has the
 * least number there, and the fault where the pending count was. An invalid one has that with no fault. */
enum { PENDING_AT = 2, EXPECTED_AT = 22, BYTES_AT = 42, NO_BYTES = -(1 << 21) };

static sw_value pack(mbarrier m)
{
    return (sw_value)((uint64_t)m.bytes << BYTES_AT) | m.expected << EXPECTED_AT | m.pending << PENDING_AT |
           m.is_from_init << 1 | m.parity;
}

static mbarrier unpack(sw_value state)
{
    return (mbarrier){ state & 1, state >> 1 & 1, state >> PENDING_AT & SW_MBARRIER_MOST,
                       state >> EXPECTED_AT & SW_MBARRIER_MOST, state >> BYTES_AT };
}

static sw_value faulty(sw_mbarrier_fault fault)
{
    return pack((mbarrier){ .pending = fault, .bytes = NO_BYTES });
}

sw_value sw_mbarrier_initial(sw_value arrivals)
{
    return arrivals ? pack((mbarrier){ .pending = arrivals, .expected = arrivals })
                    : faulty(SW_MBARRIER_SOUND);
}

bool sw_mbarrier_is_valid(sw_value state)
{
    return unpack(state).bytes != NO_BYTES;
}

sw_mbarrier_fault sw_mbarrier_fault_of(sw_value state)
{
    return sw_mbarrier_is_valid(state) ? SW_MBARRIER_SOUND : (sw_mbarrier_fault)unpack(state).pending;
}

sw_value sw_mbarrier_apply(sw_op op, unsigned flags, sw_value state, sw_value count)
{
    static const struct {
        sw_op op;
        int arrivals, arrivals_by_count, drops, bytes_by_count;
    } steps[] = {
        { SW_OP_MBARRIER_ARRIVE, 0, 1, 0, 0 }, { SW_OP_MBARRIER_ARRIVE_EXPECT, 1, 0, 0, 1 },
        { SW_OP_MBARRIER_DROP, 0, 1, 1, 0 },   { SW_OP_MBARRIER_DROP_EXPECT, 1, 0, 1, 1 },
        { SW_OP_MBARRIER_EXPECT, 0, 0, 0, 1 }, { SW_OP_MBARRIER_COMPLETE, 0, 0, 0, -1 },
        { SW_OP_ASYNC_ARRIVE, -1, 0, 0, 0 },
    };
    mbarrier m = unpack(state);
    count = (uint32_t)count;
    if (sw_mbarrier_fault_of(state))
        return state;
    if (op == SW_OP_MBARRIER_INIT)
        return m.is_from_init                       ? faulty(SW_MBARRIER_REINITIALISED)
               : !count || count > SW_MBARRIER_MOST ? faulty(SW_MBARRIER_OUT_OF_RANGE)
                                                    : pack((mbarrier){ 0, 1, count, count, 0 });
    if (!sw_mbarrier_is_valid(state))
        return faulty(SW_MBARRIER_INVALID);
    size_t row = 0;
    while (row < SW_COUNT(steps) && steps[row].op != op)
        row++;
    if (row == SW_COUNT(steps)) /* inval */
        return faulty(SW_MBARRIER_SOUND);
    int64_t arrivals = steps[row].arrivals + steps[row].arrivals_by_count * count;
    m.pending -= arrivals;
    m.expected -= steps[row].drops * arrivals;
    m.bytes += steps[row].bytes_by_count * count;
    if (m.pending < 0 || m.pending > SW_MBARRIER_MOST || m.expected < 0 || m.bytes < -SW_MBARRIER_MOST ||
        m.bytes > SW_MBARRIER_MOST || (steps[row].arrivals_by_count && !count))
        return faulty(SW_MBARRIER_OUT_OF_RANGE);
    if (m.pending || m.bytes)
        return pack(m);
    m.parity ^= 1;
    m.pending = m.expected;
    return flags & SW_FLAG_NO_COMPLETE ? faulty(SW_MBARRIER_COMPLETED) : pack(m);
}

void sw_mbarrier_describe(sw_value state, sw_text *out)
{
    mbarrier m = unpack(state);
    if (!sw_mbarrier_is_valid(state)) {
        sw_text_put(out, "not valid");
        return;
    }
    sw_text_format(out, "parity %" PRId64 ", %" PRId64 " arrival%s", m.parity, m.pending,
                   m.pending == 1 ? "" : "s");
    if (m.bytes)
        sw_text_format(out, " and %" PRId64 " bytes", m.bytes);
    sw_text_put(out, " pending");
}
