#include "audit/rules.h"

#include "codegen/device_info.h"

#include <string.h>

enum {
    PTX = SW_ISA_PTX,
    SASS = SW_ISA_SASS,
    GFX90A = SW_ISA_GFX90A,
    GFX942 = SW_ISA_GFX942,
    GFX10 = SW_ISA_GFX10_WGP | SW_ISA_GFX10_CU,
    GFX11 = SW_ISA_GFX11_WGP | SW_ISA_GFX11_CU,
    GFX12 = SW_ISA_GFX12_WGP | SW_ISA_GFX12_CU,
    CDNA = GFX90A | GFX942,
    WGP = SW_ISA_WGP,
    CU = SW_ISA_CU,
    AMD = CDNA | WGP | CU,
    LOAD = SW_KIND_LOAD,
    STORE = SW_KIND_STORE,
    UPDATE = SW_KIND_UPDATE,
    ACCESS = SW_KIND_ACCESS,
    BARRIER = SW_KIND_ARRIVE | SW_KIND_AWAIT,
};

unsigned sw_isas_of(const char *arch)
{
    static const struct {
        const char *prefix;
        size_t length;
        unsigned isas;
    } families[] = {
        { "gfx90a", 6, GFX90A }, { "gfx942", 6, GFX942 }, { "gfx950", 6, GFX942 },
        { "gfx10", 7, GFX10 },   { "gfx11", 7, GFX11 },   { "gfx120", 7, GFX12 },
    };
    size_t length = strlen(arch);
    if (strspn(arch, "abcdefghijklmnopqrstuvwxyz0123456789_") != length || length > 8)
        return 0;
    for (size_t i = 0; i < SW_COUNT(families); i++)
        if (length == families[i].length &&
            strncmp(arch, families[i].prefix, strlen(families[i].prefix)) == 0)
            return families[i].isas;
    return sw_arch_sm(arch) >= 70 ? SW_ISA_NVIDIA : 0;
}

const char *sw_isa_level(sw_isa isa)
{
    if (isa & SW_ISA_NVIDIA)
        return isa == SW_ISA_PTX ? "ptx" : "sass";
    return isa & SW_ISA_WGP ? "wgp" : "cu";
}

const char *sw_isa_source(sw_isa isa)
{
    static const struct {
        unsigned isas;
        const char *source;
    } sources[] = {
        { PTX, "PTX ISA, \"Memory Consistency Model\": release and acquire patterns, Fence-SC order" },
        { SASS, "empirical: NVIDIA does not document SASS, so these are what ptxas 13.0 emits" },
        { GFX90A, "LLVM AMDGPUUsage, \"Memory Model GFX90A\"" },
        { GFX942, "LLVM AMDGPUUsage, \"Memory Model GFX942\"" },
        { GFX10 | GFX11, "LLVM AMDGPUUsage, \"Memory Model GFX10-GFX11\"" },
        { GFX12, "LLVM AMDGPUUsage, \"Memory Model GFX12\"" },
    };
    size_t i = 0;
    while (i + 1 < SW_COUNT(sources) && !(sources[i].isas & isa))
        i++;
    return sources[i].source;
}

const char *sw_extent_name(sw_extent extent)
{
    static const char *const names[] = { "no", "warp", "block", "cluster", "device", "system" };
    return names[extent];
}

/* ---- What instructions are, by the patterns of sw_rules_match */

enum { LDS = 1, RETURNS = 2, UNKNOWN = 4 };

/* clang-format off */
/* The first row that matches counts. What matches none computes, and is of no interest. */
static const struct { unsigned isas; const char *pattern; unsigned kinds, traits; } operations[] = {
    { PTX,  "ld param*", 0, 0 }, { PTX, "st param*", 0, 0 }, { PTX, "ld local", 0, 0 }, { PTX, "st local", 0, 0 },
    { PTX,  "ld const", 0, 0 }, { PTX, "ld nc", 0, 0 }, { SASS, "LDG CONSTANT", 0, 0 }, /* of what nothing writes */
    { PTX,  "st async",                   SW_KIND_COPY, 0 },
    { PTX,  "red async",                  SW_KIND_COPY, 0 },
    { PTX,  "ld",                         LOAD,   RETURNS },
    { PTX,  "st",                         STORE,  0 },
    { PTX,  "atom",                       UPDATE, RETURNS },
    { PTX,  "red",                        UPDATE, 0 },
    { PTX,  "bar warp", 0, 0 },
    { PTX,  "barrier cluster arrive",     SW_KIND_CLUSTER_ARRIVE, 0 },
    { PTX,  "barrier cluster wait",       SW_KIND_CLUSTER_AWAIT, RETURNS },
    { PTX,  "bar* arrive",                SW_KIND_ARRIVE, 0 },
    { PTX,  "bar*",                       BARRIER, RETURNS },
    { PTX,  "fence tensormap* acquire",   SW_KIND_ACQUIRE_MAP, 0 },
    { PTX,  "fence tensormap*",           SW_KIND_RESTRICTED_FENCE, 0 },
    { PTX,  "fence sync_restrict*",       SW_KIND_RESTRICTED_FENCE, 0 },
    { PTX,  "fence mbarrier_init",        SW_KIND_RESTRICTED_FENCE, 0 },
    { PTX,  "fence proxy",                SW_KIND_PROXY_FENCE, 0 },
    { PTX,  "tensormap replace",          STORE, 0 },
    { PTX,  "tensormap cp_fenceproxy",    SW_KIND_COPY, 0 },
    { PTX,  "griddepcontrol wait",        SW_KIND_GRID_WAIT, 0 },
    { PTX,  "griddepcontrol",             SW_KIND_GRID_TRIGGER, 0 },
    { PTX,  "isspacep local",             SW_KIND_LOCAL_TEST, 0 },
    { PTX,  "cp reduce async bulk",       SW_KIND_COPY, 0 },
    { PTX,  "cp async wait_all",          SW_KIND_AWAIT_COPY, 0 },
    { PTX,  "mbarrier complete_tx",       SW_KIND_MBARRIER_EXPECT, 0 },
    { PTX,  "cp async bulk commit_group", SW_KIND_COMMIT, 0 },
    { PTX,  "cp async bulk wait_group",   SW_KIND_AWAIT_COPY, 0 },
    { PTX,  "cp async bulk",              SW_KIND_COPY, 0 },
    { PTX,  "cp async commit_group",      SW_KIND_COMMIT, 0 },
    { PTX,  "cp async wait_group",        SW_KIND_AWAIT_COPY, 0 },
    { PTX,  "cp async mbarrier arrive",   SW_KIND_TRACK_COPY, 0 },
    { PTX,  "cp async shared* global",    SW_KIND_COPY, 0 },
    { PTX,  "mbarrier in*",               SW_KIND_MBARRIER_SET, 0 },
    { PTX,  "mbarrier arrive*",           SW_KIND_MBARRIER_ARRIVE, 0 },
    { PTX,  "mbarrier expect_tx",         SW_KIND_MBARRIER_EXPECT, 0 },
    { PTX,  "mbarrier t*",                SW_KIND_MBARRIER_TEST, RETURNS },
    { PTX,  "call", 0, UNKNOWN }, { PTX, "brx", 0, UNKNOWN }, { PTX, "ld*", 0, UNKNOWN }, { PTX, "cp", 0, UNKNOWN },
    { PTX,  "mbarrier", 0, UNKNOWN }, { PTX, "multimem", 0, UNKNOWN },

    { SASS, "LDC*", 0, 0 }, { SASS, "LDL", 0, 0 }, { SASS, "STL", 0, 0 }, { SASS, "REDUX", 0, 0 },
    { SASS, "LDS",                        LOAD,   LDS | RETURNS },
    { SASS, "STS",                        STORE,  LDS },
    { SASS, "LDGSTS",                     SW_KIND_COPY, 0 },
    { SASS, "LDGDEPBAR",                  SW_KIND_COMMIT, 0 },
    { SASS, "ARRIVES LDGSTSBAR",          SW_KIND_TRACK_COPY, 0 },
    { SASS, "SYNCS ARRIVE A0*",           SW_KIND_MBARRIER_EXPECT, LDS }, /* no arrival, only a transaction */
    { SASS, "ATOMS",                      UPDATE, LDS | RETURNS },
    { SASS, "LD",  LOAD, RETURNS },       { SASS, "LDG", LOAD, RETURNS },
    { SASS, "ST",  STORE, 0 },            { SASS, "STG", STORE, 0 },
    { SASS, "ATOM", UPDATE, RETURNS },    { SASS, "ATOMG", UPDATE, RETURNS },
    { SASS, "RED", UPDATE, 0 },           { SASS, "REDG", UPDATE, 0 },
    { SASS, "BAR ARV",                    SW_KIND_ARRIVE, 0 },
    { SASS, "BAR",                        BARRIER, RETURNS },
    { SASS, "UCGABAR_ARV",                SW_KIND_CLUSTER_ARRIVE, 0 },
    { SASS, "UCGABAR_WAIT",               SW_KIND_CLUSTER_AWAIT, RETURNS },
    { SASS, "FENCE VIEW ASYNC",           SW_KIND_PROXY_FENCE, 0 },
    { SASS, "UBLKCP", SW_KIND_COPY, 0 },  { SASS, "UBLKRED", SW_KIND_COPY, 0 }, { SASS, "UTMALDG", SW_KIND_COPY, 0 },
    { SASS, "STAS", SW_KIND_COPY, 0 },    { SASS, "REDAS", SW_KIND_COPY, 0 },
    { SASS, "UTMACCTL IV",                SW_KIND_ACQUIRE_MAP, 0 },
    { SASS, "PREEXIT",                    SW_KIND_GRID_TRIGGER, 0 },
    { SASS, "ACQBULK",                    SW_KIND_GRID_WAIT, 0 },
    { SASS, "UTMACMDFLUSH",               SW_KIND_COMMIT, 0 },
    { SASS, "DEPBAR LE",                           SW_KIND_AWAIT_COPY, 0 },
    { SASS, "SYNCS ARRIVE",               SW_KIND_MBARRIER_ARRIVE, LDS },
    { SASS, "SYNCS PHASECHK",             SW_KIND_MBARRIER_TEST, LDS | RETURNS },
    { SASS, "SYNCS",                      SW_KIND_MBARRIER_SET, LDS },
    { SASS, "LD*", 0, UNKNOWN }, { SASS, "ST*", 0, UNKNOWN }, { SASS, "ATOM*", 0, UNKNOWN }, { SASS, "RED*", 0, UNKNOWN },
    { SASS, "BRX*", 0, UNKNOWN }, { SASS, "JM*", 0, UNKNOWN },

    { AMD,  "global_load*", LOAD, RETURNS },  { AMD, "flat_load*", LOAD, RETURNS },
    { AMD,  "global_store*", STORE, 0 },      { AMD, "flat_store*", STORE, 0 },
    { AMD,  "global_atomic*", UPDATE, 0 },    { AMD, "flat_atomic*", UPDATE, 0 },
    { AMD,  "global_inv", 0, 0 }, { AMD, "global_wb", 0, 0 },
    { AMD,  "ds_bpermute*", 0, 0 }, { AMD, "ds_permute*", 0, 0 }, { AMD, "ds_swizzle*", 0, 0 },
    { AMD,  "ds_read*", LOAD, LDS | RETURNS }, { AMD, "ds_load*", LOAD, LDS | RETURNS },
    { AMD,  "ds_storexchg*", UPDATE, LDS },
    { AMD,  "ds_write*", STORE, LDS },        { AMD, "ds_store*", STORE, LDS },
    { AMD,  "ds_*",                       UPDATE, LDS },
    { AMD,  "s_barrier",                  BARRIER, 0 },
    { AMD,  "s_barrier_signal",           SW_KIND_ARRIVE, 0 },
    { AMD,  "s_barrier_wait",             SW_KIND_AWAIT, 0 },
    { AMD,  "global_*", 0, UNKNOWN }, { AMD, "flat_*", 0, UNKNOWN }, { AMD, "buffer_atomic*", 0, UNKNOWN },
    { AMD,  "s_swappc*", 0, UNKNOWN }, { AMD, "s_setpc*", 0, UNKNOWN }, { AMD, "s_call*", 0, UNKNOWN },
    { AMD,  "<unknown>", 0, UNKNOWN },
};

/* How far an access is coherent, from its qualifiers or cache policy. The first row that matches counts. */
static const struct { unsigned isas, kinds; const char *pattern; sw_extent extent; } extents[] = {
    { PTX,    ACCESS,       "* sys",             SW_TO_SYSTEM },
    { PTX,    ACCESS,       "* volatile",        SW_TO_SYSTEM },
    { PTX,    ACCESS,       "* gpu",             SW_TO_DEVICE },
    { PTX,    ACCESS,       "* cluster",         SW_TO_CLUSTER },
    { PTX,    ACCESS,       "* cta",             SW_TO_BLOCK },
    { PTX,    UPDATE,       "*",                 SW_TO_DEVICE },
    { SASS,   ACCESS,       "* STRONG SYS",      SW_TO_SYSTEM },
    { SASS,   ACCESS,       "* MMIO SYS",        SW_TO_SYSTEM },
    { SASS,   ACCESS,       "* STRONG GPU",      SW_TO_DEVICE },
    { SASS,   ACCESS,       "* STRONG SM",       SW_TO_BLOCK },
    { SASS,   ACCESS,       "* STRONG CTA",      SW_TO_BLOCK },
    { PTX | SASS, ACCESS,   "*",                 SW_TO_NONE },
    { GFX90A | GFX11, LOAD, "* glc",             SW_TO_SYSTEM },
    { GFX10,  LOAD,         "* glc dlc",         SW_TO_SYSTEM },
    { GFX10,  LOAD,         "* glc",             SW_TO_BLOCK },
    { GFX90A | GFX10 | GFX11, STORE | UPDATE, "*", SW_TO_SYSTEM },
    { GFX942, UPDATE,       "* sc1",             SW_TO_SYSTEM },
    { GFX942, UPDATE,       "*",                 SW_TO_DEVICE },
    { GFX942, LOAD | STORE, "* sc0 sc1",         SW_TO_SYSTEM },
    { GFX942, LOAD | STORE, "* sc1",             SW_TO_DEVICE },
    { GFX942, LOAD | STORE, "* sc0",             SW_TO_BLOCK },
    { GFX12,  ACCESS,       "* scope:SCOPE_SYS", SW_TO_SYSTEM },
    { GFX12,  ACCESS,       "* scope:SCOPE_DEV", SW_TO_DEVICE },
    { GFX12,  ACCESS,       "* scope:SCOPE_SE",  SW_TO_BLOCK },
    { GFX12 & CU, ACCESS,   "*",                 SW_TO_BLOCK },
    { GFX12 & WGP, ACCESS,  "*",                 SW_TO_WARP },
    { GFX90A | (CU & ~GFX12), LOAD, "*",         SW_TO_BLOCK },
    { WGP & ~GFX12, LOAD,   "*",                 SW_TO_WARP },
    { GFX942, LOAD | STORE, "*",                 SW_TO_WARP },
};

enum {
    RELEASES = 1 << SW_EFFECT_RELEASE, ACQUIRES = 1 << SW_EFFECT_ACQUIRE, INVALIDATES = 1 << SW_EFFECT_INVALIDATE,
    WRITES_BACK = 1 << SW_EFFECT_WRITE_BACK, BOTH = RELEASES | ACQUIRES, SC = 1 << SW_EFFECT_SC,
};

/* What an instruction orders. The first row that matches counts. With no extent, it is the one that it names. */
static const struct { unsigned isas; const char *pattern; unsigned effects; sw_extent extent; } effects[] = {
    { PTX,    "fence proxy",                0,           SW_TO_NONE },
    { PTX,    "fence mbarrier_init",        0,           SW_TO_NONE },
    { PTX,    "fence sync_restrict*",       0,           SW_TO_NONE },
    { PTX,    "tensormap",                  0,           SW_TO_NONE },
    { PTX,    "membar cta",                   BOTH | SC,   SW_TO_BLOCK },
    { PTX,    "membar gl",                  BOTH | SC,   SW_TO_DEVICE },
    { PTX,    "membar sys",                 BOTH | SC,   SW_TO_SYSTEM },
    { PTX,    "fence sc",                   BOTH | SC,   SW_TO_NONE },
    { PTX,    "* relaxed",                  0,           SW_TO_NONE },
    { PTX,    "bar warp",                   BOTH,        SW_TO_WARP },
    { PTX,    "barrier cluster arrive",     RELEASES,    SW_TO_CLUSTER },
    { PTX,    "barrier cluster wait",       ACQUIRES,    SW_TO_CLUSTER },
    { PTX,    "bar* arrive",                RELEASES,    SW_TO_BLOCK },
    { PTX,    "bar*",                       BOTH,        SW_TO_BLOCK },
    { PTX,    "mbarrier arrive* cluster",   RELEASES,    SW_TO_CLUSTER },
    { PTX,    "mbarrier t* cluster",        ACQUIRES,    SW_TO_CLUSTER },
    { PTX,    "mbarrier arrive*",           RELEASES,    SW_TO_BLOCK },
    { PTX,    "mbarrier t*",                ACQUIRES,    SW_TO_BLOCK },
    { PTX,    "* release",                  RELEASES,    SW_TO_NONE },
    { PTX,    "* acquire",                  ACQUIRES,    SW_TO_NONE },
    { PTX,    "* acq_rel",                  BOTH,        SW_TO_NONE },
    { PTX,    "fence",                      BOTH,        SW_TO_NONE },
    { SASS,   "MEMBAR SC SYS",              RELEASES | SC, SW_TO_SYSTEM },
    { SASS,   "MEMBAR SC GPU",              RELEASES | SC, SW_TO_DEVICE },
    { SASS,   "MEMBAR SC CTA",              RELEASES | SC, SW_TO_BLOCK },
    { SASS,   "MEMBAR ALL SYS",             RELEASES,    SW_TO_SYSTEM },
    { SASS,   "MEMBAR ALL GPU",             RELEASES,    SW_TO_DEVICE },
    { SASS,   "MEMBAR ALL CTA",             RELEASES,    SW_TO_BLOCK },
    { SASS,   "CCTL IVALL",                 ACQUIRES,    SW_TO_CLUSTER },
    { SASS,   "BAR",                        RELEASES,    SW_TO_BLOCK },
    { SASS,   "SYNCS ARRIVE A0*",           0,           SW_TO_NONE },
    { SASS,   "SYNCS ARRIVE",               RELEASES,    SW_TO_BLOCK },
    { GFX90A, "buffer_wbinvl1*",            ACQUIRES,    SW_TO_DEVICE },
    { GFX90A, "buffer_invl2",               INVALIDATES, SW_TO_SYSTEM },
    { GFX90A, "buffer_wbl2",                WRITES_BACK, SW_TO_SYSTEM },
    { GFX942, "buffer_inv",                 ACQUIRES,    SW_TO_NONE },
    { GFX942, "buffer_wbl2",                WRITES_BACK, SW_TO_NONE },
    { GFX10 | GFX11, "buffer_gl0_inv",      ACQUIRES,    SW_TO_BLOCK },
    { GFX10 | GFX11, "buffer_gl1_inv",      INVALIDATES, SW_TO_DEVICE },
    { GFX12,  "global_inv",                 ACQUIRES,    SW_TO_NONE },
    { GFX12,  "global_wb",                  WRITES_BACK, SW_TO_NONE },
};

/* Waits until a counter is 0. Every row that matches counts. SASS has its waits in control bits as well. */
static const struct { unsigned isas; const char *pattern; unsigned counters; } waits[] = {
    { SASS,          "MEMBAR",                   SW_COUNTS_ALL },
    { CDNA,          "s_waitcnt vmcnt(0)",       SW_COUNTS_LOADS | SW_COUNTS_STORES },
    { GFX10 | GFX11, "s_waitcnt vmcnt(0)",       SW_COUNTS_LOADS },
    { GFX10 | GFX11, "s_waitcnt_vscnt 0x0",      SW_COUNTS_STORES },
    { AMD,           "s_waitcnt lgkmcnt(0)",     SW_COUNTS_LDS },
    { GFX12,         "s_wait_loadcnt* 0x0",      SW_COUNTS_LOADS },
    { GFX12,         "s_wait_storecnt* 0x0",     SW_COUNTS_STORES },
    { GFX12,         "s_wait_dscnt 0x0",         SW_COUNTS_LDS },
    { GFX12,         "s_wait_loadcnt_dscnt 0x0", SW_COUNTS_LDS },
    { GFX12,         "s_wait_storecnt_dscnt 0x0", SW_COUNTS_LDS },
};

/* ---- What orders need */

#define WAIT "a wait for the earlier access to complete"
static const sw_rule_step
    wait       = { WAIT, SW_COUNTS_ALL, true, 0, SW_TO_NONE },
    wait_lds   = { WAIT, SW_COUNTS_LDS, true, 0, SW_TO_NONE },
    wait_back  = { "a wait for the write-back to complete", SW_COUNTS_STORES, false, 0, SW_TO_NONE },
    release    = { "a release or a fence",          0, false, SW_EFFECT_RELEASE,    SW_TO_NONE },
    acquire    = { "an acquire or a fence",         0, false, SW_EFFECT_ACQUIRE,    SW_TO_NONE },
    fence_sc   = { "fence.sc",                      0, false, SW_EFFECT_SC,         SW_TO_NONE },
    membar     = { "MEMBAR",                        0, false, SW_EFFECT_RELEASE,    SW_TO_NONE },
    membar_sc  = { "MEMBAR.SC",                     0, false, SW_EFFECT_SC,         SW_TO_NONE },
    cctl       = { "CCTL.IVALL",                    0, false, SW_EFFECT_ACQUIRE,    SW_TO_CLUSTER },
    inv_l1     = { "buffer_wbinvl1_vol",            0, false, SW_EFFECT_ACQUIRE,    SW_TO_DEVICE },
    inv_l2     = { "buffer_invl2",                  0, false, SW_EFFECT_INVALIDATE, SW_TO_SYSTEM },
    inv_gl0    = { "buffer_gl0_inv",                0, false, SW_EFFECT_ACQUIRE,    SW_TO_BLOCK },
    inv_gl1    = { "buffer_gl1_inv",                0, false, SW_EFFECT_INVALIDATE, SW_TO_DEVICE },
    invalidate = { "an invalidation of that scope", 0, false, SW_EFFECT_ACQUIRE,    SW_TO_NONE },
    write_back = { "a write-back of that scope",    0, false, SW_EFFECT_WRITE_BACK, SW_TO_NONE };

enum { FOR_SC = 1 << SW_NEED_SC, RELEASE = 1 << SW_NEED_RELEASE, ACQUIRE = 1 << SW_NEED_ACQUIRE };

const sw_rule sw_rules[] = {
    { PTX,    RELEASE,          SW_TO_WARP,    SW_TO_SYSTEM, { &release }, NULL },
    { PTX,    ACQUIRE,          SW_TO_WARP,    SW_TO_SYSTEM, { &acquire }, NULL },
    { PTX,    FOR_SC,           SW_TO_BLOCK,   SW_TO_SYSTEM, { &fence_sc }, NULL },

    { SASS,   RELEASE,          SW_TO_BLOCK,   SW_TO_SYSTEM, { &membar }, NULL },
    { SASS,   FOR_SC,           SW_TO_BLOCK,   SW_TO_SYSTEM, { &membar_sc }, NULL },
    { SASS,   ACQUIRE,          SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait }, NULL },
    { SASS,   ACQUIRE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &wait, &cctl }, NULL },

    /* A workgroup is on one compute unit, which keeps its vector accesses in order, but not with LDS. */
    { CDNA,   RELEASE | ACQUIRE | FOR_SC, SW_TO_BLOCK, SW_TO_BLOCK, { &wait_lds }, NULL },
    { CU,     ACQUIRE,          SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait_lds }, NULL },
    { CU,     RELEASE | FOR_SC, SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait },
      "llvm/llvm-project#161638: a workgroup release must wait in CU mode too" },
    { WGP,    RELEASE | FOR_SC, SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait }, NULL },
    { AMD,    RELEASE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &wait }, NULL },

    { GFX90A, RELEASE | FOR_SC, SW_TO_SYSTEM,  SW_TO_SYSTEM, { &write_back, &wait_back },
      "LLVM AMDGPUUsage, \"Memory Model GFX90A\"; llvm/llvm-project#178316" },
    { GFX90A, ACQUIRE | FOR_SC, SW_TO_CLUSTER, SW_TO_DEVICE, { &wait, &inv_l1 }, NULL },
    { GFX90A, ACQUIRE | FOR_SC, SW_TO_SYSTEM,  SW_TO_SYSTEM, { &wait, &inv_l2, &inv_l1 }, NULL },

    { GFX942, RELEASE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &write_back, &wait_back },
      "LLVM AMDGPUUsage, \"Memory Model GFX942\"; llvm/llvm-project#178316" },
    { GFX942, ACQUIRE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &wait, &invalidate }, NULL },

    { WGP & ~GFX12,  ACQUIRE | FOR_SC, SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait, &inv_gl0 }, NULL },
    { GFX10 | GFX11, ACQUIRE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &wait, &inv_gl1, &inv_gl0 }, NULL },

    { GFX12,       RELEASE | FOR_SC, SW_TO_SYSTEM,  SW_TO_SYSTEM, { &write_back, &wait_back },
      "LLVM AMDGPUUsage, \"Memory Model GFX12\"; llvm/llvm-project#135340" },
    { GFX12 & WGP, ACQUIRE | FOR_SC, SW_TO_BLOCK,   SW_TO_BLOCK,  { &wait, &invalidate }, NULL },
    { GFX12,       ACQUIRE | FOR_SC, SW_TO_CLUSTER, SW_TO_SYSTEM, { &wait, &invalidate }, NULL },
    { 0, 0, SW_TO_NONE, SW_TO_NONE, { NULL }, NULL },
};
/* clang-format on */

/* ---- Matching */

static bool starts_with_word(const char *text, const char *word, size_t length)
{
    if (word[length - 1] == '*')
        return strncmp(text, word, length - 1) == 0;
    return strncmp(text, word, length) == 0 && strchr(". ", text[length]);
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (; *text; text += strspn(text, ". ")) {
        if (starts_with_word(text, word, length))
            return true;
        text += strcspn(text, ". ");
    }
    return false;
}

bool sw_rules_match(const char *text, const char *pattern)
{
    size_t length = strcspn(pattern, " ");
    bool all = starts_with_word(text, pattern, length);
    while (all && pattern[length]) {
        pattern += length + 1;
        length = strcspn(pattern, " ");
        all = *pattern == '!' ? !has_word(text, pattern + 1, length - 1) : has_word(text, pattern, length);
    }
    return all;
}

static sw_extent extent_of(sw_isa isa, unsigned kinds, const char *text)
{
    for (size_t i = 0; i < SW_COUNT(extents); i++)
        if (extents[i].isas & isa && extents[i].kinds & kinds && sw_rules_match(text, extents[i].pattern))
            return extents[i].extent;
    return SW_TO_NONE;
}

sw_extent sw_rules_least_extent(sw_isa isa, unsigned kinds, sw_extent asked)
{
    sw_extent least = SW_TO_SYSTEM;
    for (size_t i = 0; i < SW_COUNT(extents); i++)
        if (extents[i].isas & isa && extents[i].kinds & kinds && extents[i].extent >= asked &&
            extents[i].extent < least)
            least = extents[i].extent;
    return asked == SW_TO_CLUSTER ? asked
                                  : least; /* that a cluster costs as much as a device is worth knowing */
}

const char *sw_rules_lost_over_pcie(sw_isa isa, const sw_insn *insn)
{
    static const char *const carried[] = { "add", "add_x2", "add_u32", "add_u64", "swap*", "cmpswap*" };
    const char *name = strstr(insn->text, "_atomic_");
    for (size_t i = 0; name && i < SW_COUNT(carried); i++)
        if (sw_rules_match(name + strlen("_atomic_"), carried[i]))
            return NULL;
    return isa & AMD && name ? "ROCm, \"Hardware atomics operation support\"; llvm/llvm-project#122137"
                             : NULL;
}

static unsigned bytes_of(const char *text)
{
    static const char *const sixteen[] = { ".b128", ".128", "dwordx4", "_b128" };
    static const char *const eight[] = { ".b64", ".u64",    ".s64", ".f64", ".64",  ".S64", ".F64",
                                         "_x2",  "dwordx2", "_b64", "_u64", "_i64", "_f64" };
    for (size_t i = 0; i < SW_COUNT(sixteen); i++)
        if (strstr(text, sixteen[i]))
            return 16;
    for (size_t i = 0; i < SW_COUNT(eight); i++)
        if (strstr(text, eight[i]))
            return 8;
    return 4; /* or fewer, which cannot tear */
}

static void find_effects(sw_isa isa, sw_insn *insn)
{
    for (size_t i = 0; i < SW_COUNT(waits); i++)
        if (waits[i].isas & isa && sw_rules_match(insn->text, waits[i].pattern))
            insn->waits |= waits[i].counters;
    size_t row = 0;
    while (row < SW_COUNT(effects) &&
           !(effects[row].isas & isa && sw_rules_match(insn->text, effects[row].pattern)))
        row++;
    if (row == SW_COUNT(effects))
        return;
    sw_extent named = insn->kinds ? insn->extent : extent_of(isa, LOAD, insn->text);
    for (size_t effect = 0; effect < SW_EFFECTS; effect++)
        if (effects[row].effects >> effect & 1)
            insn->effects[effect] = effects[row].extent ? effects[row].extent : named;
}

/* An atomic that returns a value is counted with the loads (AMDGPUUsage, "Memory Model GFX10-GFX11"). */
static unsigned amd_counter(sw_isa isa, const sw_insn *insn)
{
    const char *mark = isa & GFX12 ? "* th:TH_ATOMIC_RETURN" : isa & GFX942 ? "* sc0" : "* glc";
    if (insn->in_lds)
        return SW_COUNTS_LDS;
    return insn->kinds == LOAD || (insn->kinds == UPDATE && sw_rules_match(insn->text, mark))
               ? SW_COUNTS_LOADS
               : SW_COUNTS_STORES;
}

bool sw_rules_classify(sw_isa isa, sw_insn *insn)
{
    size_t row = 0;
    while (row < SW_COUNT(operations) &&
           !(operations[row].isas & isa && sw_rules_match(insn->text, operations[row].pattern)))
        row++;
    unsigned traits = row < SW_COUNT(operations) ? operations[row].traits : 0;
    insn->kinds = row < SW_COUNT(operations) ? operations[row].kinds : 0;
    insn->in_lds = traits & LDS;
    insn->returns = traits & RETURNS;
    insn->bytes = bytes_of(insn->text);
    insn->extent =
        insn->kinds & ACCESS && !insn->in_lds ? extent_of(isa, insn->kinds, insn->text) : SW_TO_SYSTEM;
    if (isa & AMD && insn->kinds & ACCESS) {
        insn->counted = amd_counter(isa, insn);
        insn->returns |= insn->counted == SW_COUNTS_LOADS || strstr(insn->text, "_rtn");
    }
    find_effects(isa, insn);
    return !(traits & UNKNOWN);
}
