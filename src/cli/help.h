/* The texts of --help, made from the tables of commands and options. */
#pragma once

#include "cli/command.h"

extern const char program_summary[];
extern const char program_about[];
extern const char *const exit_code_meanings[EXIT_NO_ANSWER + 1];

char *help_of_program(void);

/* The brief one, for -h, fits a screen. */
char *help_of_command(const Subcommand *command, bool is_brief);

/* A line of two columns, the second starting at `indent` and wrapped within it. */
void help_append_row(GString *text, const char *label, size_t indent, const char *words);
