/* "Did you mean": finds the known name nearest to a mistyped one. */
#pragma once

typedef struct Suggestion {
    const char *typed;
    const char *best; /* NULL while nothing offered is near enough */
    int distance;
    char hint[96]; /* `; did you mean "best"?`, or empty */
} Suggestion;

/* Start from `(Suggestion){.typed = name}` and offer every known name. */
void suggestion_offer(Suggestion *suggestion, const char *known);
