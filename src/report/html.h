/* Self-contained HTML pages: no scripts, and nothing loaded from elsewhere. */
#pragma once

#include <lineal/lineal.h>
#include <stdio.h>

/* Where a report came from. */
typedef struct {
    const char *command, *data_name;
    const lineal_table *table; /* may be NULL */
    const lineal_machine *machine;
} Provenance;

/* Any text, escaped for an element or an attribute. */
void html_text(FILE *page, const char *text);

/* `tag` may carry attributes: "p class='warning'". */
void html_element(FILE *page, const char *tag, const char *text);

/* The title is followed by the name and the shape of the data, if there is any. */
void html_open(FILE *page, const char *title, const Provenance *provenance);

/* Ends the page with the data, the machine and the command line. */
void html_close(FILE *page, const Provenance *provenance);

/* One of a few colours that stay apart for colour-blind readers. */
const char *html_colour(size_t index);
void html_legend_item(FILE *page, const char *colour, const char *name);
