/* A tuning, and the profile under its winner, as text, JSON and HTML. */
#pragma once

#include "measure/tune.h"
#include "report/profile.h"

void print_tuning(FILE *stream, const Tuning *tuning, const Finding *after);
json_t *json_of_tuning(const Tuning *tuning, const Finding *after);
void html_of_tuning(FILE *page, const Tuning *tuning, const Finding *after,
                    const Provenance *provenance);
