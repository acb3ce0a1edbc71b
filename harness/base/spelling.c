#include "base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int least(int a, int b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours. Neither word is longer than SW_LONGEST_GUESS. */
static int edit_distance(sw_word a, sw_word b)
{
    int cost[SW_LONGEST_GUESS + 1][SW_LONGEST_GUESS + 1] = { { 0 } };
    for (int i = 0; i <= a.length; i++) {
        for (int j = 0; j <= b.length; j++) {
            int best = i + j;
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + !same_letter(a.text[i - 1], b.text[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.text[i - 1], b.text[j - 2]) &&
                same_letter(a.text[i - 2], b.text[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.length][b.length];
}

void sw_guess_consider(sw_guess *guess, const char *name)
{
    sw_word candidate = { name, (int)strlen(name) };
    if (guess->word.length > SW_LONGEST_GUESS || candidate.length > SW_LONGEST_GUESS)
        return;
    int distance = edit_distance(guess->word, candidate);
    bool near = distance <= (guess->word.length > 4 ? 2 : 1) && distance < guess->word.length;
    if (near && (!guess->hint[0] || distance < guess->distance)) {
        guess->distance = distance;
        snprintf(guess->hint, sizeof guess->hint, "; did you mean '%s'?", name);
    }
}
