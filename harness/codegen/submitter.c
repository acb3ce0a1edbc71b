#include "codegen/submitter.h"

#include "ir/streams.h"

static bool is_resumed(const sw_emitter *e)
{
    return sw_submitter_has_code(&e->layout->submission) && e->thread == e->layout->submission.submitter;
}

static bool starts_a_run(const sw_submission *submission, uint32_t call)
{
    return !call || !submission->calls[call - 1].continues;
}

void sw_emit_resumption(const sw_emitter *e)
{
    const sw_submission *submission = &e->layout->submission;
    if (!is_resumed(e))
        return;
    for (uint32_t r = 0; r < submission->registers; r++)
        sw_text_format(e->out, "    SW_RESTORE(%u);\n", r);
    for (uint32_t call = 0, first = 0; call < submission->call_count; call++) {
        first = starts_a_run(submission, call) ? call : first;
        if (!submission->calls[call].continues)
            sw_text_format(e->out, "    SW_RESUME(%u, after_call%u);\n", first, call);
    }
}

void sw_emit_call(const sw_emitter *e, int at)
{
    const sw_submission *submission = &e->layout->submission;
    const sw_instruction *code = e->test->threads[e->thread].code;
    uint32_t call = 0;
    if (!is_resumed(e))
        return;
    for (int i = 0; i < at; i++)
        call += sw_op_is(code[i].op, SW_IS_API);
    for (uint32_t r = 0; starts_a_run(submission, call) && r < submission->registers; r++)
        sw_text_format(e->out, "    SW_SAVE(%u);\n", r);
    if (starts_a_run(submission, call))
        sw_text_format(e->out, "    SW_STOP_AT(%u);\n", call);
    if (!submission->calls[call].continues)
        sw_text_format(e->out, "after_call%u:;\n", call);
    if (sw_call_is_query(&code[at]))
        sw_text_format(e->out, "    r%d = sw_resumed.result;\n", code[at].result);
}
