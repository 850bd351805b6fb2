/* Self-contained HTML pages. */
#include "report/html.h"

#include "base/common.h"
#include "report/terminal.h"

static const char style[] =
    "body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:900px;"
    "margin:2em auto;padding:0 1em}h1,p{overflow-wrap:anywhere}"
    "h1{font-size:1.6em}h2{font-size:1.25em;margin-top:1.8em;border-bottom:1px solid #d8dde4}"
    "h3{font-size:1em;margin:1.4em 0 .4em}"
    ".verdict,.warning{padding:.7em 1em;border-left:4px solid #0072b2;background:#eef5fa}"
    ".warning{border-color:#d55e00;background:#fdf1e8}.note{color:#566070}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:.6em 0}"
    "th,td{padding:.15em .8em;text-align:right;border-bottom:1px solid #e8ebef}"
    "th{white-space:nowrap}th:first-child,td:first-child,.note{text-align:left}"
    ".wide{overflow-x:auto}.wide td{white-space:pre}.left{text-align:left}"
    ".axis{margin:.8em 0 0;color:#566070}.legend{margin:0 0 .8em;text-align:center}"
    "svg{width:100%;height:auto;font-size:13px}svg text{fill:#566070}"
    ".formula{overflow-x:auto;font-size:1.3em}math{display:block "
    "math;width:max-content;margin:.6em auto}"
    ".key{margin-right:1.2em;white-space:nowrap}"
    ".key i{display:inline-block;width:.8em;height:.8em;margin-right:.35em}"
    ".beside{display:flex;flex-wrap:wrap;gap:0 1.5em;align-items:flex-start}.beside>div{flex:0 0 "
    "300px}"
    ".beside>.source{flex:1 1 400px;min-width:0}.source "
    "pre{white-space:pre;overflow-x:auto;font-size:12px}"
    "pre{background:#f4f6f8;padding:.7em 1em;white-space:pre-wrap;overflow-wrap:anywhere}";

void html_text(FILE *page, const char *text) {
    for (; *text; text++)
        if (strchr("<>&\"'", *text))
            fprintf(page, "&#%d;", *text);
        else
            fputc(*text, page);
}

void html_element(FILE *page, const char *tag, const char *text) {
    fprintf(page, "<%s>", tag);
    html_text(page, text);
    fprintf(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void html_open(FILE *page, const char *title, const Provenance *provenance) {
    Phrase whole = PHRASE("%s", title);
    if (provenance->table) {
        const char *slash = strrchr(provenance->data_name, '/');
        phrase_add(&whole, ": %s, %zu × %zu", slash ? slash + 1 : provenance->data_name,
                   lineal_table_rows(provenance->table), lineal_table_features(provenance->table));
    }
    fprintf(page,
            "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
            "<style>%s</style>\n",
            style);
    html_element(page, "title", whole.text);
    fputs("</head><body>\n", page);
    html_element(page, "h1", whole.text);
}

void html_close(FILE *page, const Provenance *provenance) {
    const lineal_machine *machine = provenance->machine;
    fputs("<h2>Machine and command</h2>\n<p>", page);
    html_text(page, phrase_processor(machine).text);
    fprintf(page, ", %s: %u core%s, %u CPU%s, %u NUMA node%s, %s. Lineal %s.</p>\n", machine->isa,
            machine->cores, plural(machine->cores), machine->cpus, plural(machine->cpus),
            machine->nodes, plural(machine->nodes), phrase_bytes((double)machine->memory).text,
            lineal_version());
    if (provenance->table) {
        fputs("<p>", page);
        html_text(page, provenance->data_name);
        fprintf(page, ": %zu rows, %zu features, target ", lineal_table_rows(provenance->table),
                lineal_table_features(provenance->table));
        html_text(page, lineal_table_target_name(provenance->table));
        fputs(".</p>\n", page);
    }
    html_element(page, "pre", provenance->command);
    fputs("</body></html>\n", page);
}

const char *html_colour(size_t index) {
    /* The palette of Okabe and Ito, with its yellow darkened to show on white. */
    static const char *const colours[] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00",
                                          "#56b4e9", "#000000", "#8c8c00", "#7a4fb5"};
    return colours[index % COUNT_OF(colours)];
}

void html_legend_item(FILE *page, const char *colour, const char *name) {
    fprintf(page, "<span class='key'><i style='background:%s'></i>", colour);
    html_text(page, name);
    fputs("</span>\n", page);
}
