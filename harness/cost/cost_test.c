/* The GPU path, with the real compiler and a driver that only pretends to launch. */
#include "base/expect.h"
#include "cost/catalog.h"
#include "cost/cost.h"
#include "device/device.h"
#include "device/driver.h"
#include "toolchain/compiler.h"

static uint64_t next_out[2], launches, widest;
static bool time_out;

static sw_status check(unsigned result, const char *action, sw_diag *diag)
{
    return result ? sw_fail(diag, SW_ERR_SYSTEM, "cannot %s", action) : SW_OK;
}

static unsigned allocate(sw_buffer *buffer)
{
    buffer->address = buffer->size; /* so that a launch can see the size */
    return 0;
}

static unsigned upload(uint64_t to, const void *from, size_t size, void *stream)
{
    (void)to, (void)stream;
    memcpy(next_out, from, size);
    return 0;
}

static unsigned download(void *to, uint64_t from, size_t size, void *stream)
{
    (void)from, (void)stream;
    memcpy(to, next_out, size);
    return 0;
}

static unsigned load(void **module, const void *image)
{
    *module = NULL;
    return memcmp(image, "\177ELF", 4) != 0;
}

static unsigned find(void **kernel, void *module, const char *name)
{
    (void)name;
    *kernel = module;
    return 0;
}

/* Three launches take 9, 1 and 4 ns a step, and ten times that on a busy card. */
static unsigned launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments)
{
    (void)gpu, (void)kernel;
    EXPECT((uint64_t)grid.blocks * grid.threads * SW_COST_SLOT_BYTES <= *(uint64_t *)arguments[0]);
    EXPECT_INT(grid.blocks % grid.cluster, 0);
    widest = grid.blocks > widest ? grid.blocks : widest;
    next_out[0] =
        (uint64_t[]){ 9, 1, 4 }[launches++ % 3] * *(uint32_t *)arguments[2] * (grid.threads > 1 ? 10 : 1);
    next_out[1] = time_out;
    return 0;
}

static unsigned synchronize(void *stream)
{
    (void)stream;
    return 0;
}

static const sw_gpu_driver pretender = { .check = check,
                                         .allocate = allocate,
                                         .upload = upload,
                                         .download = download,
                                         .load = load,
                                         .find = find,
                                         .launch = launch,
                                         .synchronize = synchronize };

static void check_rows(sw_gpu *gpu, const char *filter, size_t rows)
{
    sw_diag diag = { 0 };
    json_t *document = json_object(), *row;
    EXPECT_INT(sw_cost_measure(gpu, filter, document, &diag), SW_OK);
    EXPECT_STRING(diag.message, "");
    EXPECT_INT(json_array_size(json_object_get(document, "costs")), rows);
    size_t i;
    json_array_foreach(json_object_get(document, "costs"), i, row) {
        bool mapped = strcmp(json_string_value(json_object_get(row, "placement")), "mapped") == 0;
        EXPECT(json_real_value(json_object_get(row, "ns")) == 4);
        EXPECT(mapped ? json_is_null(json_object_get(row, "busy_ns"))
                      : json_real_value(json_object_get(row, "busy_ns")) == 40);
    }
    json_decref(document);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], SW_WORKER_FLAG) == 0)
        return sw_worker_main();
    sw_diag diag = { 0 };
    sw_compiler compiler;
    if (sw_compiler_open(&compiler, SW_CUDA, "sm_90", false, &diag) != SW_OK) {
        printf("skipped: %s\n", diag.message);
        return SW_TEST_SKIP;
    }
    sw_gpu hopper = { .driver = &pretender,
                      .info = { .backend = SW_CUDA, .arch = "sm_90", .sms = 7, .clusters = true } };
    sw_gpu turing = { .driver = &pretender, .info = { .backend = SW_CUDA, .arch = "sm_75", .sms = 7 } };
    check_rows(&hopper, "load", 24);
    check_rows(&hopper, "*_sync", 3);
    check_rows(&turing, "*_sync", 2);
    check_rows(&turing, "barrier", 5);
    EXPECT_INT(widest, 7);

    json_t *document = json_object();
    EXPECT_INT(sw_cost_measure(&turing, "cluster_sync", document, &diag), SW_ERR_INPUT);
    time_out = true;
    EXPECT_INT(sw_cost_measure(&turing, "grid_sync", document, &diag), SW_ERR_SYSTEM);
    EXPECT_INT(json_object_size(document), 0);
    json_decref(document);
    return sw_expect_status();
}
