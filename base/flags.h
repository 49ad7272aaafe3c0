/* Command-line flags from a table, which also gives the help. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

enum { EXIT_REFUSED = 2 };

typedef enum FlagType {
    FLAG_SWITCH,  /* bool */
    FLAG_INTEGER, /* int64_t */
    FLAG_NUMBER,  /* double */
    FLAG_TEXT,    /* const char * */
} FlagType;

typedef struct Flag {
    const char *name;        /* "--ticks"; without dashes, an argument known by its place: "WORLD" */
    const char *placeholder; /* "N" */
    FlagType type;
    void *value; /* keeps what it holds if the flag is absent */
    double low, high;
    bool required;
    const char *help;
} Flag;

typedef struct CommandLine {
    const char *program; /* "tumble sim" */
    const char *summary;
    const Flag *flags;
    size_t count; /* at most 64 */
} CommandLine;

/* Reads `text` into the flag's value. The reason does not name the flag. */
bool flag_assign(const Flag *flag, const char *text, Error *err);
/* Reads `--name value` and `--name=value` from the words after the program's name; no word after `--` is a flag.
 * False if the program should now exit with `status`: help or the reason has then been printed. */
bool flags_parse(const CommandLine *line, int count, char **words, int *status);
