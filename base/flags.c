#include "base/flags.h"

#include "base/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_named(const Flag *flag) { return flag->name[0] == '-'; }

bool flag_assign(const Flag *flag, const char *text, Error *err) {
    if (flag->type == FLAG_TEXT) {
        *(const char **)flag->value = text;
        return true;
    }
    if (flag->type == FLAG_SWITCH) {
        bool on = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
        *(bool *)flag->value = on;
        return on || strcmp(text, "false") == 0 || strcmp(text, "0") == 0 ||
               fail(err, "expected true or false, found \"%.60s\"", text);
    }
    char *end;
    double number = strtod(text, &end);
    bool whole = flag->type == FLAG_INTEGER;
    if (end == text || *end || !(number >= flag->low && number <= flag->high) || (whole && number != floor(number)))
        return fail(err, "expected a %snumber from %.16g to %.16g, found \"%.60s\"", whole ? "whole " : "", flag->low,
                    flag->high, text);
    if (whole)
        *(int64_t *)flag->value = (int64_t)number;
    else
        *(double *)flag->value = number;
    return true;
}

static void print_help(const CommandLine *line) {
    printf("usage: %s", line->program);
    for (const Flag *flag = line->flags; flag < line->flags + line->count; flag++) {
        if (!is_named(flag))
            printf(flag->required ? " %s" : " [%s]", flag->name);
        else if (flag->required)
            printf(" %s %s", flag->name, flag->placeholder);
    }
    printf(" [options]\n\n%s\n\n", line->summary);
    for (const Flag *flag = line->flags; flag < line->flags + line->count; flag++) {
        int width = printf("  %s %s", flag->name, flag->placeholder ? flag->placeholder : "");
        printf("%*s %s\n", width < 28 ? 28 - width : 0, "", flag->help);
    }
}

static const Flag *find_named(const CommandLine *line, const char *word, Error *err) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    Suggestion suggestion = {.typed = name};
    for (const Flag *flag = line->flags; flag < line->flags + line->count; flag++) {
        if (strcmp(flag->name, name) == 0) return flag;
        if (is_named(flag)) suggestion_offer(&suggestion, flag->name);
    }
    error_set(err, "unknown flag %s%s", name, suggestion.hint);
    return NULL;
}

static const Flag *next_unnamed(const CommandLine *line, uint64_t given, const char *word, Error *err) {
    for (size_t i = 0; i < line->count; i++)
        if (!is_named(&line->flags[i]) && !(given >> i & 1)) return &line->flags[i];
    error_set(err, "unexpected argument \"%.200s\"", word);
    return NULL;
}

static bool read_words(const CommandLine *line, int count, char **words, Error *err) {
    uint64_t given = 0;
    bool flags_ended = false;
    for (int i = 0; i < count; i++) {
        const char *text = words[i];
        if (!flags_ended && strcmp(text, "--") == 0) {
            flags_ended = true;
            continue;
        }
        bool named = text[0] == '-' && !isdigit((unsigned char)text[1]) && !flags_ended; /* -5 is a number */
        const Flag *flag = named ? find_named(line, text, err) : next_unnamed(line, given, text, err);
        if (!flag) return false;
        if (is_named(flag)) {
            if (strchr(text, '='))
                text = strchr(text, '=') + 1;
            else if (flag->type == FLAG_SWITCH)
                text = "true";
            else if (++i < count && strncmp(words[i], "--", 2) != 0)
                text = words[i];
            else
                return fail(err, "%s needs a value: %s", flag->name, flag->placeholder);
        }
        if (!flag_assign(flag, text, err)) return fail_in(err, "%s: ", flag->name);
        given |= UINT64_C(1) << (flag - line->flags);
    }
    for (size_t i = 0; i < line->count; i++)
        if (line->flags[i].required && !(given >> i & 1)) return fail(err, "%s is missing", line->flags[i].name);
    return true;
}

bool flags_parse(const CommandLine *line, int count, char **words, int *status) {
    *status = EXIT_SUCCESS;
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], "--help") != 0 && strcmp(words[i], "-h") != 0) continue;
        print_help(line);
        return false;
    }
    Error err;
    if (read_words(line, count, words, &err)) return true;
    fprintf(stderr, "%s: %s\nSee %s --help.\n", line->program, err.text, line->program);
    *status = EXIT_REFUSED;
    return false;
}
