/* Which --arg goes to which parameter. */
#include "vet/launch/launch.h"

#include "vet/launch/kernels.h"
#include "vet/machine/tensor_map.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETER_BYTES = 32764 }; /* the driver's */

typedef struct {
    const sw_vet_source *source;
    const sw_ptx_function *kernel;
    const sw_parameter_name *names;
    sw_value_reader *values;
    sw_diag *diag;
} binder;

/* An argument, and the parameter or the variable that it is for. */
typedef struct {
    const char *name, *value;
    const sw_argument_text *given;
    uint32_t parameter; /* or the count of them */
    sw_region_image *variable;
} binding;

static sw_status fail_with_parameters(const binder *b, const char *problem, const char *name)
{
    sw_text list = { 0 };
    for (uint32_t i = 0; i < b->kernel->parameter_count; i++) {
        const sw_ptx_variable *parameter = b->kernel->parameters[i].variable;
        if (b->names[i].declaration)
            sw_text_format(&list, "\n  %.80s", b->names[i].declaration);
        else if (parameter->is_array)
            sw_text_format(&list, "\n  %u: a struct of %u bytes", i, parameter->size);
        else
            sw_text_format(&list, "\n  %u: %s", i, parameter->type);
    }
    sw_diag_set(b->diag,
                "%s '%.60s'. Give each parameter of %.60s as --arg NAME=TYPE[COUNT] or --arg NAME=VALUE:%s",
                problem, name, sw_plain_name(b->source->arena, b->kernel->name),
                list.size ? list.data : " it has none");
    sw_text_close(&list);
    return SW_ERR_INPUT;
}

static void find_target(const binder *b, binding *argument)
{
    const sw_memory_image *memory = b->values->memory;
    char *end;
    unsigned long number = strtoul(argument->name, &end, 10);
    uint32_t i = 0;
    while (i < b->kernel->parameter_count && (*end || number != i) &&
           strcmp(argument->name, b->kernel->parameters[i].name) != 0 &&
           (!b->names[i].name || strcmp(argument->name, b->names[i].name) != 0))
        i++;
    argument->parameter = i;
    for (uint32_t region = SW_FIRST_VARIABLE; i == b->kernel->parameter_count && region < memory->count;
         region++)
        if (strstr(memory->buffers[region].name, argument->name) &&
            strcmp(sw_plain_name(b->source->arena, memory->buffers[region].name), argument->name) == 0)
            argument->variable = &memory->buffers[region];
}

/* In the order in which their names first come. */
static sw_status list_arguments(const binder *b, const sw_launch_request *request, binding *out,
                                uint32_t *count)
{
    for (const sw_argument_text *given = request->arguments;
         given < request->arguments + request->argument_count; given++) {
        size_t length = strcspn(given->text, "=");
        if (!length || !given->text[length])
            return sw_fail(b->diag, SW_ERR_INPUT, "--arg takes NAME=TYPE[COUNT] or NAME=VALUE, not '%.200s'",
                           given->text);
        binding made = { sw_arena_string(b->source->arena, given->text, length), given->text + length + 1,
                         given, 0, NULL };
        if (!made.name)
            return sw_fail_nomem(b->diag);
        find_target(b, &made);
        uint32_t at = 0;
        while (at < *count && strcmp(out[at].name, made.name) != 0)
            at++;
        out[at] = made;
        *count += at == *count;
    }
    return SW_OK;
}

static bool is_given(const binding *arguments, uint32_t count, uint32_t parameter)
{
    while (count && arguments[count - 1].parameter != parameter)
        count--;
    return count;
}

/* An argument whose name means nothing takes the next parameter whose name is not known; or simply the next,
 * if all are given so. */
static sw_status match_by_position(const binder *b, binding *arguments, uint32_t count)
{
    uint32_t parameters = b->kernel->parameter_count, next = 0, named = 0;
    for (uint32_t i = 0; i < parameters; i++)
        named += is_given(arguments, count, i);
    bool is_in_order = !b->source->is_compiled || (!named && count == parameters);
    for (binding *argument = arguments; argument < arguments + count; argument++) {
        if (argument->parameter < parameters || argument->variable || argument->given->is_optional)
            continue;
        while (next < parameters &&
               (is_given(arguments, count, next) || (b->names[next].name && !is_in_order)))
            next++;
        if ((argument->parameter = next) == parameters)
            return fail_with_parameters(b, "there is no parameter", argument->name);
    }
    for (uint32_t i = 0; i < parameters; i++) {
        const sw_ptx_variable *parameter = b->kernel->parameters[i].variable;
        bool is_empty_struct = parameter->is_array && parameter->size == 1;
        if (!is_given(arguments, count, i) && !is_empty_struct)
            return fail_with_parameters(b, "there is no argument for",
                                        b->names[i].name ? b->names[i].name : parameter->name);
    }
    return SW_OK;
}

/* The type of a number that is written without one. Unsigned stands for bits, which may be a float's. */
static sw_data_type usual_type(const binder *b, const binding *argument, uint32_t size)
{
    const char *type = argument->variable ? "b" : b->kernel->parameters[argument->parameter].variable->type;
    const char *declared = argument->variable ? NULL : b->names[argument->parameter].declaration;
    bool is_float = *type == 'f' || (declared && !strchr(declared, '*') &&
                                     (strstr(declared, "float ") || strstr(declared, "double ")));
    sw_data_kind kind = is_float       ? (size == 8   ? SW_AS_F64
                                          : size == 4 ? SW_AS_F32
                                                      : SW_AS_F16)
                        : *type == 'b' ? SW_AS_UNSIGNED
                                       : SW_AS_SIGNED;
    return size <= 8 && !(size & (size - 1)) ? (sw_data_type){ (uint8_t)kind, (uint8_t)(8 * size), 1 }
                                             : (sw_data_type){ 0 };
}

static sw_status put_value(const binder *b, const binding *argument, sw_text *value, sw_value_kind kind,
                           uint8_t *to, uint32_t size)
{
    const void *bytes = sw_text_string(value);
    size_t length = value->size;
    uint64_t address = 0;
    bool is_struct = argument->variable || b->kernel->parameters[argument->parameter].variable->is_array;
    if (kind >= SW_VALUE_STRUCT && size == sizeof address &&
        (!is_struct || length > size)) { /* a pointer to one */
        SW_TRY(sw_buffer_add(b->values, argument->name, bytes, length, &address, b->diag));
        bytes = &address;
        length = sizeof address;
    } else if (kind == SW_VALUE_BUFFER && argument->variable) { /* the contents of an array */
        memcpy(&address, bytes, sizeof address);
        const sw_region_image *buffer = &b->values->memory->buffers[sw_region_of(address)];
        bytes = size != sizeof address || buffer->size == size ? buffer->bytes : bytes;
        length = size != sizeof address ? buffer->size : size;
    }
    if (length > size || (length < size && !is_struct))
        return sw_fail(b->diag, SW_ERR_INPUT, "this is %s of %zu bytes, where the kernel has %u",
                       kind == SW_VALUE_BUFFER && !argument->variable ? "a pointer" : "a value", length,
                       size);
    memcpy(to, bytes, length);
    return SW_OK;
}

static sw_status bind(const binder *b, const binding *argument, uint8_t *parameters)
{
    uint32_t size = argument->variable ? argument->variable->size
                                       : b->kernel->parameters[argument->parameter].variable->size;
    uint8_t *to = argument->variable ? argument->variable->bytes
                                     : parameters + sw_parameter_offset(b->kernel, argument->parameter);
    sw_text value = { 0 };
    sw_value_kind kind;
    b->values->folder = argument->given->folder;
    sw_status status =
        sw_argument_read(b->values, argument->name, argument->value,
                         size ? usual_type(b, argument, size) : (sw_data_type){ 0 }, &value, &kind, b->diag);
    if (status == SW_OK)
        status = put_value(b, argument, &value, kind, to, size);
    sw_text_close(&value);
    if (status != SW_OK)
        sw_diag_set(b->diag, "--arg %.100s: %.800s", argument->name, b->diag->message);
    return status;
}

sw_status sw_arguments_bind(const sw_vet_source *source, const sw_ptx_function *kernel,
                            const sw_launch_request *request, sw_value_reader *values, sw_diag *diag)
{
    uint32_t size = sw_parameter_offset(kernel, kernel->parameter_count), count = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (!kernel->parameters[i].variable || size > MOST_PARAMETER_BYTES)
            return sw_fail(diag, SW_ERR_INPUT, "a kernel's parameters must be .param, and at most %d bytes",
                           MOST_PARAMETER_BYTES);
    binder b = { source, kernel, sw_parameter_names(source, kernel), values, diag };
    binding arguments[SW_MOST_ARGUMENTS];
    uint8_t *parameters = sw_arena_alloc(source->arena, size, 1);
    if (!parameters || !b.names)
        return sw_fail_nomem(diag);
    values->memory->buffers[SW_REGION_PARAMETERS] =
        (sw_region_image){ "the parameters", parameters, size, 0, true };
    SW_TRY(list_arguments(&b, request, arguments, &count));
    SW_TRY(match_by_position(&b, arguments, count));
    for (uint32_t i = 0; i < count; i++)
        if (arguments[i].variable || arguments[i].parameter < kernel->parameter_count)
            SW_TRY(bind(&b, &arguments[i], parameters));
    return SW_OK;
}
