#ifndef SW_BASE_SPELLING_H
#define SW_BASE_SPELLING_H

/* "Did you mean ...?" */

enum { SW_LONGEST_GUESS = 64 };

typedef struct {
    const char *text;
    int length;
} sw_word;

/* Arguments for "%.*s". */
#define SW_WORD(word) (word).length, (word).text

/* The nearest of several names to a misspelt word. Start it as { .word = word }. */
typedef struct {
    sw_word word;
    int distance;
    char hint[SW_LONGEST_GUESS + 32]; /* "; did you mean 'x'?", or empty */
} sw_guess;

void sw_guess_consider(sw_guess *guess, const char *name);

#endif
