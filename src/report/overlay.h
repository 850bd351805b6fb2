/* The figures of several results side by side, as text, CSV and charts.
 *
 * `results` is an array of objects, each with a "name", and "figures" as json_of_suite gives them.
 * They come from files, so anything in them may be missing. */
#pragma once

#include "report/html.h"
#include "report/json.h"

void print_overlay(FILE *stream, const json_t *results);
void csv_of_overlay(FILE *stream, const json_t *results);
void html_of_overlay(FILE *page, const json_t *results);
