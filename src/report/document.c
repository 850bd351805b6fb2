/* The same content as plain text or as HTML. */
#include "report/document.h"

#include "report/html.h"
#include "report/terminal.h"
#include <stdlib.h>

void document_heading(const Document *document, const char *text) {
    if (document->html) {
        html_element(document->stream, "h3", text);
        return;
    }
    fputc('\n', document->stream);
    print_paragraph(document->stream, "", text);
}

void document_paragraph(const Document *document, ParagraphStyle style, const char *text) {
    static const char *const tags[] = {[PLAIN_TEXT] = "p",
                                       [NOTE] = "p class='note'",
                                       [VERDICT] = "p class='verdict'",
                                       [WARNING] = "p class='warning'"};
    if (document->html) {
        html_element(document->stream, tags[style], text);
    } else if (style == NOTE) { /* one line, which may hold users' text */
        print_line(document->stream, text);
    } else {
        print_paragraph(document->stream, style == WARNING ? "Warning: " : "", text);
    }
}

/* On a terminal, a cell that is too wide takes its room from the padding of those that follow. */
static void write_cells(const Document *document, const char *tag, const char *cells) {
    int edge = 0, column = 0;
    fputs(document->html ? "<tr>" : "", document->stream);
    for (const int *width = document->widths; *width; width++) {
        const int length = (int)strcspn(cells, "\t");
        const Phrase cell = PHRASE("%.*s", length, cells);
        if (document->html) {
            html_element(document->stream, PHRASE(*width < 0 ? "%s class='left'" : "%s", tag).text,
                         cell.text);
        } else if (length) {
            const int padding = (*width < 0 ? edge + 2 : edge + *width - length) - column;
            column += fprintf(document->stream, "%*s", padding > 1 ? padding : 1, "") + length;
            print_text(document->stream, cell.text);
        }
        edge += abs(*width);
        cells += length + (cells[length] == '\t');
    }
    fputs(document->html ? "</tr>\n" : "\n", document->stream);
}

void table_open(Document *document, const int *widths, const char *headings) {
    document->widths = widths;
    fputs(document->html ? "<div class='wide'><table>" : "", document->stream);
    if (headings)
        write_cells(document, "th", headings);
}

void table_row(const Document *document, const char *cells) {
    write_cells(document, "td", cells);
}

void table_close(const Document *document) {
    fputs(document->html ? "</table></div>\n" : "", document->stream);
}
