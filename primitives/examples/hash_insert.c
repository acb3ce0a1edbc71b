/* Inserts into a chained hash table. The lanes of a warp that hit one slot form a group: its first lane takes
 * the slot's lock for all of them, and each writes its own entry. The lock makes it correct across warps. */
#include "example.h"

enum { BLOCKS = 4, THREADS = 64, KEYS = BLOCKS * THREADS, SLOTS = 5 };

typedef struct {
    sw_mutex lock;
    unsigned size, keys[KEYS];
} slot;

typedef struct {
    slot slots[SLOTS];
} table;

static SW_HOST_DEVICE unsigned hash(unsigned key)
{
    return key * 2654435761u % SLOTS;
}

static DEVICE void append_together(slot *home, sw_lanes group, unsigned key)
{
    bool leader = sw_lanes_rank(group) == 0;
    if (leader)
        sw_mutex_lock(&home->lock, SW_DEVICE);
    sw_warp_sync(group); /* passes the leader's acquire to the group */
    unsigned size = home->size;
    home->keys[size + sw_lanes_rank(group)] = key;
    sw_warp_sync(group); /* and the group's accesses to the leader's release */
    if (leader) {
        home->size = size + sw_lanes_count(group);
        sw_mutex_unlock(&home->lock, SW_DEVICE);
    }
}

/* All lanes call it. The groups go one after another: in lock step, two warps could otherwise each hold a
 * lock in one group while spinning, in another, on the lock that the other warp holds. */
static DEVICE void insert(table *into, unsigned key)
{
    sw_lanes group = sw_warp_match_any_u32(SW_ALL_LANES, hash(key));
    for (sw_lanes left = sw_warp_ballot(SW_ALL_LANES, true); left;) {
        bool now = group >> sw_lanes_first(left) & 1;
        if (now)
            append_together(&into->slots[hash(key)], group, key);
        left &= ~sw_warp_ballot(SW_ALL_LANES, now);
    }
}

KERNEL void fill(void *state)
{
    insert((table *)state, (unsigned)sw_global_rank());
}

int main(void)
{
    static table filled;
    static unsigned seen[KEYS];
    bool right = run(fill, BLOCKS, THREADS, &filled, sizeof filled);
    for (unsigned s = 0; s < SLOTS; s++)
        for (unsigned i = 0; i < filled.slots[s].size; i++)
            seen[filled.slots[s].keys[i]] += hash(filled.slots[s].keys[i]) == s;
    for (unsigned key = 0; key < KEYS; key++)
        right = right && seen[key] == 1;
    puts(right ? "each key is in its slot, once" : "WRONG");
    return !right;
}
