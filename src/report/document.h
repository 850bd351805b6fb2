/* Headings, paragraphs and tables that are written once, for a terminal or for a page. */
#pragma once

#include "base/phrase.h"
#include <stdbool.h>

typedef struct {
    FILE *stream;
    bool html;
    const int *widths; /* of the open table's columns */
} Document;

typedef enum { PLAIN_TEXT, NOTE, VERDICT, WARNING } ParagraphStyle;

void document_heading(const Document *document, const char *text);
void document_paragraph(const Document *document, ParagraphStyle style, const char *text);

/* Cells have tabs between them, and `headings` may be NULL. `widths` are those on a terminal,
 * negative for text that starts at the left; they end with 0, and must last until the table is
 * closed. */
void table_open(Document *document, const int *widths, const char *headings);
void table_row(const Document *document, const char *cells);
void table_close(const Document *document);
