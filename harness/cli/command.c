#include "cli/command.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int find_option(const sw_command *command, const char *name, size_t length)
{
    for (int i = 0; command->options && i < SW_MAX_OPTIONS && command->options[i].name; i++)
        if (strlen(command->options[i].name) == length && memcmp(command->options[i].name, name, length) == 0)
            return i;
    return -1;
}

static bool is_accepted(const sw_option *option, const char *value)
{
    for (const char *at = option->value; *at; at++)
        if (isupper((unsigned char)*at))
            return true;
    for (const char *choice = option->value; *choice;) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && memcmp(choice, value, length) == 0)
            return true;
        choice += length + (choice[length] == '|');
    }
    return false;
}

/* Parse the option at argv[*at], and step over its value. */
static sw_status parse_option(int argc, char **argv, int *at, sw_args *args, sw_diag *diag)
{
    const char *word = argv[*at];
    size_t length = strcspn(word, "=");
    int index = word[1] == '-' ? find_option(args->command, word + 2, length - 2) : -1;
    if (index < 0)
        return sw_fail(diag, SW_ERR_INPUT, "unknown option '%.*s'; see 'scopewise %s --help'", (int)length,
                       word, args->command->name);
    const sw_option *option = &args->command->options[index];
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!option->value) {
        args->values[index] = "";
        return value ? sw_fail(diag, SW_ERR_INPUT, "--%s takes no value", option->name) : SW_OK;
    }
    if (!value && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    if (!value || !*value)
        return sw_fail(diag, SW_ERR_INPUT, "--%s needs a value: %s", option->name, option->value);
    if (!is_accepted(option, value))
        return sw_fail(diag, SW_ERR_INPUT, "--%s takes %s, not '%s'", option->name, option->value, value);
    args->values[index] = value;
    return SW_OK;
}

sw_status sw_args_parse(const sw_command *command, int argc, char **argv, sw_args *args, bool *help,
                        sw_diag *diag)
{
    *args = (sw_args){ .command = command, .operands = (const char *const *)argv };
    *help = false;
    bool options_ended = false;
    for (int at = 0; at < argc; at++) {
        if (options_ended || argv[at][0] != '-' || !argv[at][1]) {
            argv[args->operand_count++] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            options_ended = true;
        } else if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            *help = true;
            return SW_OK;
        } else {
            SW_TRY(parse_option(argc, argv, &at, args, diag));
        }
    }
    if (args->operand_count > command->max_operands)
        return sw_fail(diag, SW_ERR_INPUT, "unexpected argument '%s'; see 'scopewise %s --help'",
                       args->operands[command->max_operands], command->name);
    if (args->operand_count < command->min_operands)
        return sw_fail(diag, SW_ERR_INPUT, "%s needs %s; see 'scopewise %s --help'", command->name,
                       command->operands, command->name);
    return SW_OK;
}

const char *sw_args_text(const sw_args *args, const char *name, const char *fallback)
{
    int index = find_option(args->command, name, strlen(name));
    return index >= 0 && args->values[index] ? args->values[index] : fallback;
}

bool sw_args_has(const sw_args *args, const char *name)
{
    return sw_args_text(args, name, NULL) != NULL;
}

sw_status sw_args_count(const sw_args *args, const char *name, uint64_t min, uint64_t max, uint64_t *value,
                        sw_diag *diag)
{
    const char *text = sw_args_text(args, name, NULL);
    if (!text)
        return SW_OK;
    char *end;
    errno = 0;
    uint64_t number = strtoumax(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || number < min || number > max)
        return sw_fail(diag, SW_ERR_INPUT,
                       "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, min, max,
                       text);
    *value = number;
    return SW_OK;
}

sw_status sw_args_real(const sw_args *args, const char *name, double min, double max, double *value,
                       sw_diag *diag)
{
    const char *text = sw_args_text(args, name, NULL);
    if (!text)
        return SW_OK;
    char *end;
    double number = strtod(text, &end);
    if (*end || !(number >= min && number <= max))
        return sw_fail(diag, SW_ERR_INPUT, "--%s takes a number from %.10g to %.10g, not '%s'", name, min,
                       max, text);
    *value = number;
    return SW_OK;
}

int sw_exit_for(sw_status status, const sw_diag *diag)
{
    if (status == SW_OK)
        return SW_EXIT_OK;
    sw_diag_print(diag, stderr);
    if (status == SW_ERR_INPUT || status == SW_ERR_LIMIT)
        return SW_EXIT_USAGE;
    return status == SW_ERR_UNSUPPORTED ? SW_EXIT_SKIP : SW_EXIT_ERROR;
}

int sw_exit_first(int a, int b)
{
    static const int order[] = { SW_EXIT_VIOLATION, SW_EXIT_ERROR, SW_EXIT_USAGE, SW_EXIT_SKIP };
    for (size_t i = 0; i < SW_COUNT(order); i++)
        if (a == order[i] || b == order[i])
            return order[i];
    return SW_EXIT_OK;
}

sw_status sw_output_text(const char *path, const sw_text *text, sw_diag *diag)
{
    SW_TRY(sw_text_status(text, diag));
    if (strcmp(path, "-") != 0)
        return sw_file_write(path, sw_text_string(text), text->size, diag);
    fwrite(sw_text_string(text), 1, text->size, stdout); /* main checks the stream */
    return SW_OK;
}

sw_status sw_output_json(const char *path, const json_t *json, sw_diag *diag)
{
    sw_text text = { 0 };
    char *dumped = json_dumps(json, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    text.failed = !dumped;
    sw_text_put(&text, dumped ? dumped : "");
    free(dumped);
    sw_text_put(&text, "\n");
    sw_status status = sw_output_text(path, &text, diag);
    sw_text_close(&text);
    return status;
}

FILE *sw_args_stream(const sw_args *args)
{
    return strcmp(sw_args_text(args, "json", ""), "-") == 0 ? stderr : stdout;
}
