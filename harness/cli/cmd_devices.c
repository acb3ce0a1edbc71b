#include "cli/hardware.h"
#include "device/worker/worker_client.h"
#include "reports/text/describe.h"

#include <string.h>

/* Append the back end's devices to `found`, or else why there is none to `absent`. */
static void survey(sw_backend backend, json_t *found, json_t *absent)
{
    for (unsigned index = 0, count = 1; index < count; index++) {
        sw_hardware hardware;
        sw_diag diag = { 0 };
        if (sw_hardware_open(backend, index, false, &hardware, &diag) != SW_OK)
            json_array_append_new(absent, json_pack("{ss si ss}", "backend", sw_backend_name(backend),
                                                    "index", (int)index, "reason", diag.message));
        else
            json_array_append(found, hardware.description);
        count = hardware.device_count;
        sw_hardware_close(&hardware);
    }
}

static void survey_toolkits(sw_backend backend, json_t *found)
{
    sw_toolkit_place places[SW_MOST_TOOLKITS], usual = { 0 };
    sw_diag ignored;
    sw_locate_compiler(backend, &usual, &ignored);
    size_t count = sw_locate_all(backend, places);
    for (size_t i = 0; i < count; i++) {
        sw_toolkit toolkit = { .backend = backend, .place = places[i] };
        sw_diag why = { 0 };
        bool works = sw_worker_describe_toolkit(&toolkit, &why) == SW_OK;
        json_array_append_new(found, json_pack("{ss ss ss sb}", "backend", sw_backend_name(backend), "folder",
                                               places[i].root, works ? "compiler" : "reason",
                                               works ? toolkit.version : why.message, "in_use",
                                               strcmp(places[i].root, usual.root) == 0));
    }
}

static void print_toolkits(const json_t *toolkits, FILE *stream)
{
    sw_text text = { 0 };
    size_t i;
    const json_t *entry;
    json_array_foreach(toolkits, i, entry)
        sw_text_format(
            &text, "%s%-4s %s  %s: %s%s\n", i ? "" : "\ntoolkits (* is used; --toolkit chooses another)\n",
            sw_field_text(entry, "backend"), json_is_true(json_object_get(entry, "in_use")) ? "*" : " ",
            sw_field_text(entry, "folder"), sw_field_text(entry, "compiler"), sw_field_text(entry, "reason"));
    sw_print_plain(sw_text_string(&text), stream);
    sw_text_close(&text);
}

static void print_devices(const json_t *found, const json_t *absent, const json_t *toolkits, FILE *stream)
{
    size_t i;
    const json_t *entry;
    json_array_foreach(found, i, entry) {
        sw_text text = { 0 };
        sw_describe_device(entry, &text);
        sw_printf_plain(stream, "%-4s %.0f  %s; compiler: %s\n", sw_field_text(entry, "backend"),
                        sw_field_number(entry, "index"), sw_text_string(&text),
                        sw_field_text(entry, "compiler"));
        sw_text_close(&text);
    }
    json_array_foreach(absent, i, entry)
        sw_printf_plain(stream, "%-4s -  %s\n", sw_field_text(entry, "backend"),
                        sw_field_text(entry, "reason"));
    print_toolkits(toolkits, stream);
}

/* CTest's resource specification: a slot for each GPU that `run --backend auto` could take. The driver
 * numbers only visible devices, so CUDA_VISIBLE_DEVICES is honoured. */
static json_t *ctest_resources(const json_t *found)
{
    const char *backend = sw_field_text(json_array_get(found, 0), "backend");
    json_t *gpus = json_array();
    size_t i;
    const json_t *entry;
    json_array_foreach(found, i, entry)
        if (strcmp(sw_field_text(entry, "backend"), backend) == 0 && strcmp(backend, "cpu") != 0)
            json_array_append_new(gpus, json_pack("{so si}", "id",
                                                  json_sprintf("%.0f", sw_field_number(entry, "index")),
                                                  "slots", 1));
    return json_pack("{s{si si} s[{so}]}", "version", "major", 1, "minor", 0, "local", "gpus", gpus);
}

static int run(const sw_args *args)
{
    static const sw_backend backends[] = { SW_CUDA, SW_HIP, SW_CPU };
    sw_diag diag = { 0 };
    sw_status status = sw_args_toolkit(args, NULL, &diag);
    if (status != SW_OK)
        return sw_exit_for(status, &diag);
    json_t *found = json_array(), *absent = json_array(), *toolkits = json_array();
    for (size_t i = 0; i < SW_COUNT(backends); i++)
        survey(backends[i], found, absent);
    survey_toolkits(SW_CUDA, toolkits);
    survey_toolkits(SW_HIP, toolkits);
    bool resources = sw_args_has(args, "ctest-resources");
    const char *path =
        args->operand_count ? args->operands[0] : sw_args_text(args, "json", resources ? "-" : NULL);
    json_t *document =
        resources ? ctest_resources(found)
                  : json_pack("{sO sO sO}", "devices", found, "unavailable", absent, "toolkits", toolkits);
    if (args->operand_count && !resources)
        status = sw_fail(&diag, SW_ERR_INPUT, "a FILE goes only with --ctest-resources");
    else if (!path || strcmp(path, "-") != 0)
        print_devices(found, absent, toolkits, stdout);
    if (status == SW_OK && path)
        status = sw_output_json(path, document, &diag);
    json_decref(document);
    json_decref(found);
    json_decref(absent);
    json_decref(toolkits);
    return sw_exit_for(status, &diag);
}

static const sw_option options[] = {
    { "json", "FILE|-", "write the list as JSON" },
    SW_OPTION_TOOLKIT,
    { "ctest-resources", NULL, "write CTest's resource specification, to FILE or standard output" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_devices = {
    .name = "devices",
    .operands = "[FILE]",
    .max_operands = 1,
    .operand_use = SW_OPERANDS_WRITTEN,
    .summary = "List the devices and toolkits, and say why a back end has none",
    .options = options,
    .run = run,
};
