#include "codegen/submission.h"

const char *sw_stream_variant_name(sw_stream_variant variant)
{
    static const char *const names[SW_VARIANT_COUNT] = {
        "streams",           "captured-graph",        "explicit-graph",   "priorities",
        "sync-domains",      "stream-ordered-memory", "virtual-memory",   "write-combined-memory",
        "registered-memory", "prefetch-to-device",    "prefetch-to-host", "second-process",
    };
    return names[variant];
}

sw_status sw_submission_check(const sw_submission *submission, const sw_device_info *info, sw_diag *diag)
{
    if (submission->gpus > 1 && info->backend != SW_CPU && !info->has_peer)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the test needs a second GPU of the same architecture, with peer access");
    if (submission->needs_peer_atomics && info->backend != SW_CPU && !info->peer_atomics)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the link between the two GPUs has no native atomics");
    return SW_OK;
}

bool sw_submission_joins(const sw_submission *submission, uint32_t role, uint32_t other)
{
    uint32_t both = 1U << role | 1U << other;
    for (size_t g = 0; g < SW_RUN_GRIDS; g++)
        if ((submission->grids[g].roles & both) == both)
            return true;
    return !submission->is_used;
}
