/* A few words or sentences, passed by value. What does not fit is cut off. */
#pragma once

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[640];
} Phrase;

/* Appends as printf would print, and returns the phrase. */
Phrase *phrase_add(Phrase *phrase, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define PHRASE(...) (*phrase_add(&(Phrase){""}, __VA_ARGS__))
