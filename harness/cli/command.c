#include "cli/command.h"

#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int find_option(const sw_command *command, const char *name)
{
    for (int i = 0; command->options && i < SW_MAX_OPTIONS && command->options[i].name; i++)
        if (strcmp(command->options[i].name, name) == 0)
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

/* getopt_long returns these, or FIRST_OPTION plus the option's row. */
enum { OPERAND = 1, HELP = 'h', BAD_OPTION = '?', FIRST_OPTION = 256 };

static void list_long_options(const sw_command *command, struct option out[SW_MAX_OPTIONS + 2])
{
    int count = 0;
    for (; command->options && count < SW_MAX_OPTIONS && command->options[count].name; count++) {
        const sw_option *option = &command->options[count];
        out[count] = (struct option){ option->name, option->value ? required_argument : no_argument, NULL,
                                      FIRST_OPTION + count };
    }
    out[count] = (struct option){ "help", no_argument, NULL, HELP };
    out[count + 1] = (struct option){ 0 };
}

/* Keep the option that getopt_long found in `word`. It would take an abbreviation too, which is refused here:
 * one that works today would stop working when an option is added. */
static sw_status take_option(const char *word, int code, sw_args *args, sw_diag *diag)
{
    int row = (code == BAD_OPTION ? optopt : code) - FIRST_OPTION;
    size_t length = strcspn(word, "=");
    if (row < 0 || length != strlen("--") + strlen(args->command->options[row].name))
        return sw_fail(diag, SW_ERR_INPUT, "unknown option '%.*s'; see 'scopewise %s --help'", (int)length,
                       word, args->command->name);
    const sw_option *option = &args->command->options[row];
    if (args->given_count++ < SW_MAX_GIVEN) {
        args->given[args->given_count - 1].name = option->name;
        args->given[args->given_count - 1].value = option->value ? optarg : "";
    }
    if (!option->value) {
        args->values[row] = "";
        return code == BAD_OPTION ? sw_fail(diag, SW_ERR_INPUT, "--%s takes no value", option->name) : SW_OK;
    }
    /* In `--json --resume`, the second word is no file's name. */
    if (code == BAD_OPTION || !*optarg || (!word[length] && strncmp(optarg, "--", 2) == 0))
        return sw_fail(diag, SW_ERR_INPUT, "--%s needs a value: %s", option->name, option->value);
    if (!is_accepted(option, optarg))
        return sw_fail(diag, SW_ERR_INPUT, "--%s takes %s, not '%s'", option->name, option->value, optarg);
    args->values[row] = optarg;
    return SW_OK;
}

sw_status sw_args_parse(const sw_command *command, int argc, char **argv, sw_args *args, bool *help,
                        sw_diag *diag)
{
    struct option long_options[SW_MAX_OPTIONS + 2];
    list_long_options(command, long_options);
    char **operands = argv + 1; /* over the words that have been read */
    *args = (sw_args){ .command = command, .operands = (const char *const *)operands };
    *help = false;
    opterr = 0;
    optind = 0;
    /* With "-", operands come back in order, so options may follow them even under POSIXLY_CORRECT. */
    for (int at = 1, code; (code = getopt_long(argc, argv, "-h", long_options, NULL)) != -1; at = optind) {
        if (code == OPERAND) {
            operands[args->operand_count++] = optarg;
        } else if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            *help = true;
            return SW_OK;
        } else {
            SW_TRY(take_option(argv[at], code, args, diag));
        }
    }
    args->operands_before_dashes = args->operand_count;
    while (optind < argc) /* after "--" */
        operands[args->operand_count++] = argv[optind++];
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
    int index = find_option(args->command, name);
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
    if (isatty(STDOUT_FILENO))
        sw_print_plain(sw_text_string(text), stdout);
    else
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
