#ifndef SW_COMMAND_H
#define SW_COMMAND_H

/* What the commands share. Each cmd_NAME.c defines `const sw_command sw_command_NAME`, and the build lists
 * them for main.c. */

#include "base/diag.h"
#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Exit statuses, in the order in which they apply. */
enum { SW_EXIT_VIOLATION = 1, SW_EXIT_ERROR = 3, SW_EXIT_USAGE = 2, SW_EXIT_SKIP = 77, SW_EXIT_OK = 0 };

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* how --help names its value, or NULL for a switch. "a|b" lists the only choices,
                          if it is in lower case. */
    const char *help;
} sw_option;

enum { SW_MAX_OPTIONS = 32, SW_MAX_GIVEN = 512 };

/* A parsed command line. If an option is given twice, the last counts. */
typedef struct {
    const struct sw_command *command;
    const char *values[SW_MAX_OPTIONS];
    const char *const *operands;
    size_t operand_count, operands_before_dashes; /* the rest followed "--" */

    /* Every option, in order, for a command where one may be repeated. Those past the limit are only counted.
     */
    struct {
        const char *name, *value;
    } given[SW_MAX_GIVEN];
    size_t given_count;
} sw_args;

/* What an output may do to the files that the operands name: see cli/output_guard.h. */
typedef enum { SW_OPERANDS_READ, SW_OPERANDS_REPLACEABLE, SW_OPERANDS_WRITTEN } sw_operand_use;

typedef struct sw_command {
    const char *name;
    const char *operands; /* for --help: "[FILE|DIR...]" */
    size_t min_operands, max_operands;
    sw_operand_use operand_use;
    const char *summary;             /* one line */
    const char *details;             /* for --help, or NULL */
    const sw_option *options;        /* ended by a row whose name is NULL */
    int (*run)(const sw_args *args); /* returns the exit status */
} sw_command;

extern const sw_command *const sw_commands[]; /* ended by NULL */

/* Parse the words after argv[0], the command's name, and reorder them. *help is set if --help was asked for.
 * It uses getopt_long, so one thread at a time. */
sw_status sw_args_parse(const sw_command *command, int argc, char **argv, sw_args *args, bool *help,
                        sw_diag *diag);

/* The option's value, or `fallback` if it was not given. */
const char *sw_args_text(const sw_args *args, const char *name, const char *fallback);
bool sw_args_has(const sw_args *args, const char *name);

/* These leave *value alone if the option was not given, and refuse one outside min to max. */
sw_status sw_args_count(const sw_args *args, const char *name, uint64_t min, uint64_t max, uint64_t *value,
                        sw_diag *diag);
sw_status sw_args_real(const sw_args *args, const char *name, double min, double max, double *value,
                       sw_diag *diag);

/* Print `diag` unless `status` is SW_OK, and return the exit status that it stands for. */
int sw_exit_for(sw_status status, const sw_diag *diag);

/* Of two exit statuses, the one that applies first. */
int sw_exit_first(int a, int b);

/* Replace the file at `path`, or write to standard output if `path` is "-". Only a terminal gets the text as
 * sw_print_plain changes it. */
sw_status sw_output_text(const char *path, const sw_text *text, sw_diag *diag);
sw_status sw_output_json(const char *path, const json_t *json, sw_diag *diag);

/* Where text for people goes: standard error under `--json -`, else standard output. */
FILE *sw_args_stream(const sw_args *args);

#endif
