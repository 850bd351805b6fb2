/* The JSON of a causal study, from `whatif` or from libcausal, for a terminal or a page. */
#pragma once

#include "report/document.h"
#include <jansson.h>

/* Whether it has what write_study needs. */
bool is_study(const json_t *study);

void write_study(Document *document, const json_t *study);
