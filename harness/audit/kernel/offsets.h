#ifndef SW_AUDIT_OFFSETS_H
#define SW_AUDIT_OFFSETS_H

/* Where a probe keeps things. All are below 2048, which every target's instructions hold as a constant. */
enum {
    SW_AT_CELL = 32, /* and each further cell as much again */
    SW_AT_STORED_BEFORE = 1152,
    SW_AT_SHARED_BEFORE = 1216,
    SW_AT_LOADED_BEFORE = 1280,
    SW_AT_LOADED_AFTER = 1344,
    SW_AT_SHARED_AFTER = 1408,
    SW_AT_STORED_AFTER = 1472,
    SW_AT_RESULT = 1536,
};

#endif
