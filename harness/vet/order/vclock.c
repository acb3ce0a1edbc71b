#include "vet/order/vclock.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = SW_VCLOCK_WIDTH };

uint32_t sw_vclocks_open(sw_vclocks *clocks, uint32_t agents)
{
    while (clocks->top_shift < 24 && (uint32_t)WIDTH << clocks->top_shift < agents)
        clocks->top_shift += SW_VCLOCK_BITS;
    clocks->capacity = 256;
    clocks->count = 1; /* node 0 is empty */
    clocks->nodes = calloc(clocks->capacity, sizeof *clocks->nodes);
    clocks->failed = !clocks->nodes;
    return (uint32_t)WIDTH << clocks->top_shift;
}

void sw_vclocks_close(sw_vclocks *clocks)
{
    free(clocks->nodes);
}

static sw_vclock keep(sw_vclocks *clocks, const sw_vclock_node *node)
{
    if (!clocks->free && clocks->count == clocks->capacity) {
        void *grown = realloc(clocks->nodes, 2 * (size_t)clocks->capacity * sizeof *node);
        clocks->failed |= !grown;
        if (!grown)
            return 0;
        clocks->nodes = grown;
        clocks->capacity *= 2;
    }
    sw_vclock made = clocks->free ? clocks->free : clocks->count++;
    clocks->free = clocks->free ? clocks->nodes[made].child[0] : 0;
    clocks->nodes[made] = *node;
    clocks->in_use++;
    return made;
}

static uint32_t later(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* The child, unless the time of its slot says all that it does. */
static sw_vclock if_newer(const sw_vclocks *clocks, sw_vclock child, uint32_t time)
{
    return child && clocks->nodes[child].newest > time ? child : 0;
}

static bool equals(const sw_vclock_node *a, const sw_vclock_node *b)
{
    return memcmp(a->time, b->time, sizeof a->time) == 0 && memcmp(a->child, b->child, sizeof a->child) == 0;
}

static sw_vclock join_nodes(sw_vclocks *clocks, sw_vclock a, sw_vclock b)
{
    sw_vclock_node made = clocks->nodes[a], other = clocks->nodes[b];
    made.newest = later(made.newest, other.newest);
    for (int i = 0; i < WIDTH; i++)
        made.time[i] = later(made.time[i], other.time[i]);
    for (int i = 0; i < WIDTH; i++)
        if (made.child[i] != other.child[i])
            made.child[i] = sw_vclock_join(clocks, if_newer(clocks, made.child[i], made.time[i]),
                                           if_newer(clocks, other.child[i], made.time[i]));
    return equals(&made, &clocks->nodes[a]) ? a : equals(&made, &other) ? b : keep(clocks, &made);
}

sw_vclock sw_vclock_join(sw_vclocks *clocks, sw_vclock a, sw_vclock b)
{
    if (a > b)
        return sw_vclock_join(clocks, b, a);
    if (!a || a == b)
        return b;
    size_t slot = (a * 0x9e3779b1U + b * 0x85ebca6bU) >> 16 & (SW_VCLOCK_MEMO - 1);
    if (clocks->memo[slot].a != a || clocks->memo[slot].b != b) {
        sw_vclock joined = join_nodes(clocks, a, b);
        clocks->memo[slot].a = a;
        clocks->memo[slot].b = b;
        clocks->memo[slot].joined = joined;
    }
    return clocks->memo[slot].joined;
}

/* `first` and `last` count from the node's own first agent. */
static sw_vclock raise_range(sw_vclocks *clocks, sw_vclock clock, unsigned shift, uint32_t first,
                             uint32_t last, uint32_t time)
{
    sw_vclock_node made = clocks->nodes[clock];
    uint32_t span = (1U << shift) - 1;
    made.newest = later(made.newest, time);
    for (uint32_t slot = first >> shift; slot <= last >> shift; slot++) {
        uint32_t from = slot == first >> shift ? first & span : 0,
                 to = slot == last >> shift ? last & span : span;
        if (from == 0 && to == span) {
            made.time[slot] = later(made.time[slot], time);
            made.child[slot] = if_newer(clocks, made.child[slot], made.time[slot]);
        } else if (made.time[slot] < time) {
            made.child[slot] = raise_range(clocks, made.child[slot], shift - SW_VCLOCK_BITS, from, to, time);
        }
    }
    return keep(clocks, &made);
}

sw_vclock sw_vclock_raise(sw_vclocks *clocks, sw_vclock clock, unsigned plane, uint32_t first, uint32_t count,
                          uint32_t time)
{
    sw_vclock_node root = clocks->nodes[clock];
    root.child[plane] =
        raise_range(clocks, root.child[plane], clocks->top_shift, first, first + count - 1, time);
    root.newest = later(root.newest, time);
    return keep(clocks, &root);
}

sw_vclock sw_vclock_spread(sw_vclocks *clocks, sw_vclock clock, unsigned planes)
{
    sw_vclock_node root = clocks->nodes[clock];
    for (int i = 1; i < WIDTH; i++)
        if (planes >> i & 1)
            root.child[i] = sw_vclock_join(clocks, root.child[i], root.child[0]);
    return keep(clocks, &root);
}

static sw_vclock slice_range(sw_vclocks *clocks, sw_vclock clock, unsigned shift, uint32_t first,
                             uint32_t last)
{
    sw_vclock_node node = clocks->nodes[clock], made = { .newest = node.newest };
    uint32_t span = (1U << shift) - 1;
    for (uint32_t slot = first >> shift; slot <= last >> shift; slot++) {
        uint32_t from = slot == first >> shift ? first & span : 0,
                 to = slot == last >> shift ? last & span : span;
        if (from == 0 && to == span) {
            made.time[slot] = node.time[slot];
            made.child[slot] = node.child[slot];
            continue;
        }
        sw_vclock part =
            node.child[slot] ? slice_range(clocks, node.child[slot], shift - SW_VCLOCK_BITS, from, to) : 0;
        made.child[slot] = node.time[slot]
                               ? raise_range(clocks, part, shift - SW_VCLOCK_BITS, from, to, node.time[slot])
                               : part;
    }
    return keep(clocks, &made);
}

sw_vclock sw_vclock_slice(sw_vclocks *clocks, sw_vclock clock, unsigned plane, uint32_t first, uint32_t count)
{
    sw_vclock tree = clocks->nodes[clock].child[plane];
    sw_vclock_node root = { .newest = clocks->nodes[clock].newest };
    root.child[0] = tree ? slice_range(clocks, tree, clocks->top_shift, first, first + count - 1) : 0;
    return tree ? keep(clocks, &root) : 0;
}

sw_vclock sw_vclock_select(sw_vclocks *clocks, sw_vclock clock, unsigned planes, int shift)
{
    const sw_vclock_node *root = &clocks->nodes[clock];
    unsigned present = 0;
    for (int i = 0; clock && i < WIDTH; i++)
        present |= (unsigned)(root->child[i] != 0) << i;
    if (!(present & planes) || (!shift && !(present & ~planes)))
        return present & planes ? clock : 0;
    sw_vclock_node made = { .newest = root->newest };
    for (int i = 0; i < WIDTH; i++)
        if (planes >> i & 1 && i + shift >= 0 && i + shift < WIDTH)
            made.child[i + shift] = root->child[i];
    return keep(clocks, &made);
}

void sw_vclock_mark(sw_vclocks *clocks, sw_vclock clock)
{
    sw_vclock_node *node = &clocks->nodes[clock];
    if (!clock || node->is_marked)
        return;
    node->is_marked = true;
    for (int i = 0; i < WIDTH; i++)
        if (node->child[i])
            sw_vclock_mark(clocks, node->child[i]);
}

void sw_vclocks_sweep(sw_vclocks *clocks)
{
    clocks->free = clocks->in_use = 0;
    for (sw_vclock at = clocks->count - 1; at; at--) {
        sw_vclock_node *node = &clocks->nodes[at];
        clocks->in_use += node->is_marked;
        if (!node->is_marked) {
            node->child[0] = clocks->free;
            clocks->free = at;
        }
        node->is_marked = false;
    }
    memset(clocks->memo, 0, sizeof clocks->memo);
}
