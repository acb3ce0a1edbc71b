#ifndef SW_AUDIT_OFFSETS_H
#define SW_AUDIT_OFFSETS_H

/* Where a probe keeps things. Every target's instructions hold a constant below 2048, and NVIDIA's far more.
 */
enum {
    SW_AT_CELL = 32, /* the first, and the least that each takes */
    SW_AT_STORED_BEFORE = 1152,
    SW_AT_SHARED_BEFORE = 1216,
    SW_AT_LOADED_BEFORE = 1280,
    SW_AT_LOADED_AFTER = 1344,
    SW_AT_SHARED_AFTER = 1408,
    SW_AT_STORED_AFTER = 1472,
    SW_AT_RESULT = 1536,
    SW_AT_MORE_CELLS = 2048,
    SW_AT_NOTHING = 1 << 22, /* past them all */
};

#endif
