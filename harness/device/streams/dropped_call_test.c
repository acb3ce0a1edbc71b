/* On the cpu back end: each edge holds, and stops holding when the driver drops the call that makes it. */

#include "base/expect.h"
#include "codegen/emit.h"
#include "codegen/question.h"
#include "device/streams/stream_driver.h"
#include "device/streams/streams.h"
#include "syntax/parse.h"
#include "toolchain/compiler.h"

static sw_stream_driver real;
static int dropped = SW_NONE;
static void *harness_events[8];
static size_t harness_event_count;

enum { GRAPH_EDGE = -2 };

static unsigned create_event(void **event, unsigned flags)
{
    unsigned result = real.create_event(event, flags);
    if (!flags)
        harness_events[harness_event_count++] = *event;
    return result;
}

static unsigned call(const sw_driver_call *made)
{
    bool is_tests = true;
    for (size_t i = 0; i < harness_event_count; i++)
        is_tests &= made->event != harness_events[i];
    return (int)made->op == dropped && is_tests ? 0 : real.call(made);
}

static unsigned add_child(void **node, void *graph, void *const *after, size_t count, void *child)
{
    return real.add_child(node, graph, after, dropped == GRAPH_EDGE ? 0 : count, child);
}

#define KERNELS(calls)                                                                            \
    "PTX t\n{x=0;f=0} P0@cta 0,grid a|P1@cta 0,grid b|P2@host; st x,1|ld r0,x|launch a,s0;" calls \
    "||launch b,s1; exists P1:r0=0"
#define EVENT KERNELS("||event.record e,s0; ||event.wait e,s1;")

static const struct {
    const char *text;
    sw_stream_variant variant;
    int call;
} rows[] = {
    { EVENT, SW_VARIANT_STREAMS, SW_OP_EVENT_WAIT },
    { EVENT, SW_VARIANT_CAPTURED_GRAPH, SW_OP_EVENT_WAIT },
    { EVENT, SW_VARIANT_EXPLICIT_GRAPH, GRAPH_EDGE },
    { KERNELS("||stream.write f,1,s0; ||stream.wait f,1,s1;"), SW_VARIANT_STREAMS, SW_OP_STREAM_WAIT },
    { KERNELS("||stream.sync s0;"), SW_VARIANT_STREAMS, SW_OP_STREAM_SYNC },
    { KERNELS("||event.record e,s0; ||event.sync e;"), SW_VARIANT_STREAMS, SW_OP_EVENT_SYNC },
    { KERNELS("||device.sync;"), SW_VARIANT_STREAMS, SW_OP_DEVICE_SYNC },
    { KERNELS("||Q: stream.query r1,s0; ||@!r1 bra Q;"), SW_VARIANT_STREAMS, SW_OP_STREAM_QUERY },
    /* A part of an array takes a call for each instance. */
    { "PTX t\n{x[4]=0;y[4]=0;y @ mapped} P0@host; memset [x+8],1,s0; memcpy [y+4],[x+8],s0; stream.sync s0; "
      "ld r0,[y+8]; exists P0:r0!=1",
      SW_VARIANT_EXPLICIT_GRAPH, SW_OP_STREAM_SYNC },
};

static uint64_t sightings(sw_device *device, const sw_trial *trial)
{
    sw_text outcomes = { 0 };
    sw_diag diag = { 0 };
    uint64_t seen = 0;
    if (EXPECT_INT(device->run(device, trial, 1, &outcomes, &diag), SW_OK)) {
        const sw_outcome *outcome = (const void *)outcomes.data;
        EXPECT_INT(outcome->variant, trial->stress.variant);
        EXPECT(outcome->row_count && !outcome->timeouts);
        seen = outcome->sightings;
    }
    EXPECT_STRING(diag.message, "");
    sw_text_close(&outcomes);
    return seen;
}

static void check_row(sw_device *device, const sw_compiler *compiler, uint32_t row, sw_arena *arena)
{
    enum { MOST_TRIALS = 200 };
    sw_compiled_test program = { .id = row };
    sw_text source = { 0 };
    sw_diag diag = { 0 };
    const sw_test *test;
    if (sw_test_parse(arena, "row", rows[row].text, strlen(rows[row].text), &test, &diag) == SW_OK &&
        sw_layout_make(test, SW_CPU, "host", &program.layout, &diag) == SW_OK) {
        program.question = sw_question_make(arena, test);
        sw_emit(test, &program.layout, SW_SIDE_OF_HOST, &source);
        sw_compile(compiler, source.data, &program.host_code, &diag);
    }
    if (EXPECT_STRING(diag.message, "")) {
        sw_trial trial = {
            &program, { .stall = 2000, .variant = 1 + rows[row].variant }, 2, 1 << 16, 16, true
        };
        sw_stress_fit(&trial.stress, &program.layout, &device->info);
        dropped = SW_NONE;
        EXPECT_INT(sightings(device, &trial), 0);
        dropped = rows[row].call;
        trial.self_check = false;
        int trials = 0;
        while (trials < MOST_TRIALS && !sightings(device, &trial))
            trials++;
        if (!EXPECT(trials < MOST_TRIALS))
            fprintf(stderr, "  in row %u\n", row);
    }
    device->forget(device);
    sw_text_close(&source);
    sw_text_close(&program.host_code);
}

int main(void)
{
    sw_stream_driver *driver = sw_stream_driver_of(SW_CPU);
    real = *driver;
    driver->create_event = create_event;
    driver->call = call;
    driver->add_child = add_child;

    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_device *device;
    sw_compiler compiler;
    if (!EXPECT_INT(sw_compiler_open(&compiler, SW_CPU, "host", false, &diag), SW_OK) ||
        !EXPECT_INT(sw_cpu_device_open(0, &device, &diag), SW_OK))
        return sw_expect_status();
    for (uint32_t row = 0; row < SW_COUNT(rows); row++)
        check_row(device, &compiler, row, &arena);
    sw_device_close(device);
    sw_arena_close(&arena);
    return sw_expect_status();
}
