/* The parts of plain-text output that commands share. */
#pragma once

#include "base/phrase.h"
#include "base/text.h"
#include "pool/phases.h"
#include "report/document.h"
#include <lineal/lineal.h>

/* Three digits and a unit: "1.24 s", "310 us"; "48.0 KiB"; "2.31 G". */
Phrase phrase_seconds(double seconds);
/* Its name, model, kinds of core, clock and governor, as far as they are known. */
Phrase phrase_processor(const lineal_machine *machine);
Phrase phrase_bytes(double bytes);
Phrase phrase_count(double count);
Phrase phrase_setting(const lineal_settings *settings, const char *name);
/* Its name, indented if it is a part. */
Phrase phrase_phase(int phase);

/* Wraps at 80 columns. */
void print_paragraph(FILE *stream, const char *lead, const char *text);

/* How the table was read, the task, and the table's notes. */
void print_table(FILE *stream, const char *name, const lineal_table *table);

/* Threads, back end and cache, on one line without its newline. */
void print_speed_settings(FILE *stream, const lineal_settings *resolved);

/* Which version ran when, and why. */
void print_stages(FILE *stream, const lineal_run *run);

/* Migration is listed only if there was any. */
static inline int accounts_shown(const lineal_work *work) {
    return work->migrate > 0 ? ACCOUNT_COUNT : ACCOUNT_MIGRATE;
}

/* The table of phases, parts and overheads. */
void write_accounts(Document *document, const lineal_work *work);

/* Where the time went, and the work done and avoided in `seconds` of wall time. */
void print_work(FILE *stream, const lineal_work *work, double seconds);

/* One line on the parts that took the most time. */
void print_largest_parts(FILE *stream, const lineal_work *work);
