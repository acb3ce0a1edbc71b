#ifndef SW_CLI_OUTPUT_GUARD_H
#define SW_CLI_OUTPUT_GUARD_H

#include "cli/command.h"

/* Refuse, with SW_ERR_INPUT, a command line whose output would replace one of its inputs, a test, a source
 * file or another of its outputs. Links are followed. It writes nothing.
 *
 * The outputs are --junit and each option whose value is "FILE|-". The inputs are the other options that take
 * a FILE or PATH, and the operands, unless the command's `operand_use` says otherwise. The files that `run`,
 * `report` and `cost` write in their --out folder are outputs too. */
sw_status sw_outputs_guard(const sw_args *args, sw_diag *diag);

/* A reproducer is made of tests and source files. So its folder must either have none by those names, or be
 * an earlier reproducer's, whose files are then removed. None may be an input. */
sw_status sw_folder_claim(const sw_args *args, const char *folder, sw_diag *diag);

#endif
