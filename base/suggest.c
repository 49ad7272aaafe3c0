#include "base/suggest.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

static int least(int a, int b) { return a < b ? a : b; }
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int j = 0; j <= b_length; j++) cost[0][j] = j;
    for (int i = 1; i <= a_length; i++) {
        cost[i][0] = i;
        for (int j = 1; j <= b_length; j++) {
            int best = cost[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            best = least(best, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) && lower(a[i - 2]) == lower(b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    size_t typed_length = strlen(suggestion->typed), known_length = strlen(known);
    if (typed_length > LONGEST_NAME || known_length > LONGEST_NAME) return;
    int typed = (int)typed_length, allowed = typed < 5 ? 1 : 1 + typed / 4;
    int distance = edit_distance(suggestion->typed, typed, known, (int)known_length);
    /* The start of a name, as "Hinge" is of "HingeConstraint", is the farthest that still counts. */
    if (distance > allowed && typed >= 3 && typed_length < known_length &&
        edit_distance(suggestion->typed, typed, known, typed) == 0)
        distance = ++allowed;
    if (distance > allowed || (suggestion->best && distance >= suggestion->distance)) return;
    suggestion->best = known;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?", known);
}
