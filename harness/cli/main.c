#include "base/version.h"
#include "cli/command.h"
#include "cli/output_guard.h"
#include "device/device.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static void print_overview(FILE *stream)
{
    fputs("usage: scopewise COMMAND [ARGUMENTS]\n\n"
          "Computes what a memory model allows for a small concurrent test, runs the test on a\n"
          "device under stress, and shows both together.\n\ncommands:\n",
          stream);
    for (const sw_command *const *command = sw_commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'scopewise COMMAND --help' gives the options, and 'scopewise --version' the release.\n", stream);
}

static void print_help(const sw_command *command)
{
    enum { HELP_COLUMN = 28 };
    const char *operands = command->operands, *last = strstr(operands, " [-- "); /* which ends the options */
    last = last ? last : operands + strlen(operands);
    printf("usage: scopewise %s%s%.*s [OPTIONS]%s\n\n%s.\n", command->name, *operands ? " " : "",
           (int)(last - operands), operands, last, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    puts("\noptions:");
    for (const sw_option *option = command->options; option && option->name; option++) {
        int used = printf("  --%s %s", option->name, option->value ? option->value : "");
        if (used >= HELP_COLUMN - 1) {
            putchar('\n');
            used = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - used, "", option->help);
    }
    printf("%-*s%s\n", HELP_COLUMN, "  --help", "show this text");
}

static int run_command(const char *name, int argc, char **argv, bool help_only)
{
    sw_diag diag = { 0 };
    for (const sw_command *const *command = sw_commands; *command; command++) {
        if (strcmp((*command)->name, name) != 0)
            continue;
        sw_args args;
        bool help = help_only;
        sw_status status = help ? SW_OK : sw_args_parse(*command, argc, argv, &args, &help, &diag);
        if (status == SW_OK && !help)
            status = sw_outputs_guard(&args, &diag);
        if (status != SW_OK)
            return sw_exit_for(status, &diag);
        if (!help)
            return (*command)->run(&args);
        print_help(*command);
        return SW_EXIT_OK;
    }
    return sw_exit_for(sw_fail(&diag, SW_ERR_INPUT, "unknown command '%s'; see 'scopewise --help'", name),
                       &diag);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return SW_EXIT_USAGE;
    }
    if (strcmp(argv[1], SW_WORKER_FLAG) == 0)
        return sw_worker_main();
    if (strcmp(argv[1], "--version") == 0) {
        printf("scopewise %s (%s)\n", sw_version, sw_commit);
        return SW_EXIT_OK;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "help") != 0)
        return run_command(argv[1], argc - 1, argv + 1, false);
    if (argc > 2)
        return run_command(argv[2], 0, NULL, true);
    print_overview(stdout);
    return SW_EXIT_OK;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    /* Going past `ulimit -f` is then a failed write, as on a full disk. Unlike SIG_IGN, a handler is not
     * passed on to gnuplot, which would leave half a picture and exit 0. */
    sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "scopewise: error: cannot write to standard output: %s\n", strerror(errno));
        status = sw_exit_first(status, SW_EXIT_ERROR);
    }
    return status;
}
