/* A benchmark suite's figures as text, JSON and HTML. */
#pragma once

#include "measure/suite.h"
#include "report/html.h"
#include "report/json.h"

void print_suite(FILE *stream, const Suite *suite);
json_t *json_of_suite(const Suite *suite);
/* The score and workloads of the standard suite. */
json_t *json_of_standard(const Suite *suite);
void html_of_suite(FILE *page, const Suite *suite);
