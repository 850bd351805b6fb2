/* The parts of plain-text output that commands share. */
#include "report/terminal.h"

#include "base/common.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

enum { LARGEST_PARTS = 3 };
enum { MOST_LABELS_SHOWN = 12, MOST_STAGES_SHOWN = 12, LINE_WIDTH = 80 };

static Phrase scale(double value, double step, const char *const *units, size_t count) {
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < count; unit++)
        value /= step;
    int decimals = !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return PHRASE("%.*f%s", decimals, value, units[unit]);
}

Phrase phrase_seconds(double seconds) {
    static const char *const units[] = {" ns", " us", " ms", " s"};
    return scale(seconds * 1e9, 1000, units, COUNT_OF(units));
}

Phrase phrase_processor(const lineal_machine *machine) {
    Phrase phrase = PHRASE("%s", machine->processor);
    if (*machine->model)
        phrase_add(&phrase, " (%s)", machine->model);
    if (*machine->core_kinds)
        phrase_add(&phrase, ", %s", machine->core_kinds);
    if (machine->megahertz > 0)
        phrase_add(&phrase, ", %.0f MHz", machine->megahertz);
    if (*machine->governor)
        phrase_add(&phrase, ", %s governor", machine->governor);
    return phrase;
}

Phrase phrase_bytes(double bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
    return scale(bytes, 1024, units, COUNT_OF(units));
}

Phrase phrase_count(double count) {
    static const char *const units[] = {"", " k", " M", " G", " T", " P"};
    return count >= 100 ? scale(count, 1000, units, COUNT_OF(units))
                        : PHRASE(isnan(count) ? "-" : "%.3g", count);
}

Phrase phrase_setting(const lineal_settings *settings, const char *name) {
    Phrase phrase = {""};
    lineal_settings_get(settings, name, phrase.text, sizeof phrase.text);
    return phrase;
}

Phrase phrase_phase(int phase) {
    return PHRASE("%s%s", phase < PHASE_COUNT ? "" : "  ", phase_names[phase]);
}

void print_paragraph(FILE *stream, const char *lead, const char *text) {
    int column = fprintf(stream, "%s", lead);
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " ");
        bool wraps = column + 1 + length > LINE_WIDTH;
        fprintf(stream, "%s%.*s", first ? "" : wraps ? "\n" : " ", length, text);
        column = wraps ? length : column + !first + length;
        text += length + (text[length] == ' ');
    }
    fputc('\n', stream);
}

void print_table(FILE *stream, const char *name, const lineal_table *table) {
    size_t rows = lineal_table_rows(table), features = lineal_table_features(table);
    size_t classes = lineal_table_classes(table);
    print_text(stream, name);
    fprintf(stream, " (%s): %zu row%s, %zu feature%s; ", lineal_table_origin(table), rows,
            plural(rows), features, plural(features));
    if (classes)
        fprintf(stream, "%zu class%s in ", classes, classes == 1 ? "" : "es");
    else
        fputs("regression on ", stream);
    print_text(stream, lineal_table_target_name(table));
    for (size_t label = 0; label < MIN(classes, MOST_LABELS_SHOWN + 1); label++) {
        fputs(label ? ", " : ": ", stream);
        print_text(stream, label < MOST_LABELS_SHOWN ? lineal_table_label(table, label) : "...");
    }
    fputc('\n', stream);
    for (const char *line = lineal_table_notes(table); *line; line = strchr(line, '\n') + 1) {
        char note[1024];
        snprintf(note, sizeof note, "  %.*s", (int)strcspn(line, "\n"), line);
        print_line(stream, note);
    }
}

void print_speed_settings(FILE *stream, const lineal_settings *resolved) {
    Phrase threads = phrase_setting(resolved, "threads"),
           backend = phrase_setting(resolved, "backend");
    fprintf(stream, "%s thread%s, %s", threads.text, strcmp(threads.text, "1") ? "s" : "",
            backend.text);
    if (strcmp(backend.text, "scalar") != 0)
        fprintf(stream, " %s", phrase_setting(resolved, "isa").text);
    fprintf(stream, ", cache %s", phrase_setting(resolved, "cache").text);
}

static void print_share(FILE *stream, const char *name, Phrase amount, double share) {
    fprintf(stream, "  %-18s%10s%7.1f%%", name, amount.text, 100 * share);
}

static void write_time(const Document *document, const char *name, double seconds,
                       const lineal_work *work) {
    table_row(document, PHRASE("%s\t%s\t%.1f%%", name, phrase_seconds(seconds).text,
                               100 * seconds / MAX(accounts_total(work), 1e-12))
                            .text);
}

/* Parts that this run does not have are left out. */
void write_accounts(Document *document, const lineal_work *work) {
    static const int widths[] = {-20, 10, 8, 0};
    table_open(document, widths, NULL);
    for (int phase = 0; phase >= 0; phase = phase_after(phase))
        if (phase < PHASE_COUNT || *phase_seconds(work, phase) > 0)
            write_time(document, phrase_phase(phase).text, *phase_seconds(work, phase), work);
    for (int account = PHASE_COUNT; account < accounts_shown(work); account++)
        write_time(document, account_names[account], account_seconds(work, account), work);
    table_close(document);
}

/* The select phase has no parts, and so stands for itself. */
void print_largest_parts(FILE *stream, const lineal_work *work) {
    bool shown[PHASE_AND_PART_COUNT] = {[PHASE_INTERPRET] = true, [PHASE_COPY] = true};
    const double total = accounts_total(work);
    for (int place = 0; total > 0 && place < LARGEST_PARTS; place++) {
        int largest = -1;
        for (int phase = 0; phase < PHASE_AND_PART_COUNT; phase++)
            if (!shown[phase] &&
                (largest < 0 || *phase_seconds(work, phase) > *phase_seconds(work, largest)))
                largest = phase;
        shown[largest] = true;
        fprintf(stream, "%s %s %.0f%%%s", place ? "," : "Time went to", phase_names[largest],
                100 * *phase_seconds(work, largest) / total,
                place + 1 < LARGEST_PARTS ? "" : "; see --verbose, and 'lineal profile'\n");
    }
}

static void print_instructions(FILE *stream, const lineal_work *work, double seconds) {
    const char *const names[] = {"nominal",
                                 "executed",
                                 "introns skipped",
                                 "memo hits",
                                 work->fitted ? "inherited terms" : "resumed from trace",
                                 "shared values",
                                 "speculated away",
                                 work->fitted ? "refitted parents" : "rolled back"};
    const uint64_t counts[] = {work->nominal,
                               work->executed,
                               work->saved_by_introns,
                               work->saved_by_memo,
                               work->saved_by_traces,
                               work->saved_by_sharing,
                               work->saved_by_speculation,
                               work->rolled_back};
    fputs("Instructions times rows\n", stream);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double count = (double)counts[i];
        if (i >= 2 && !counts[i])
            continue;
        print_share(stream, names[i], phrase_count(count), count / (double)MAX(work->nominal, 1));
        if (i < 2)
            fprintf(stream, "%10s a second", phrase_count(count / MAX(seconds, 1e-9)).text);
        fputc('\n', stream);
    }
}

static void print_readout(FILE *stream, const lineal_work *work, double seconds) {
    const double products = (double)(work->products_computed + work->products_inherited);
    fprintf(stream, "\nReadout\n  %-18s%10s%18s a second\n", "terms screened",
            phrase_count((double)work->screened).text,
            phrase_count((double)work->screened / MAX(seconds, 1e-9)).text);
    fprintf(stream, "  %-18s%10s\n", "programs fitted", phrase_count((double)work->fitted).text);
    print_share(stream, "inner products", phrase_count(products),
                (double)work->products_inherited / MAX(products, 1));
    fputs(" inherited\n", stream);
}

void print_work(FILE *stream, const lineal_work *work, double seconds) {
    fputs("Time, summed over workers\n", stream);
    write_accounts(&(Document){stream}, work);
    fputc('\n', stream);
    print_instructions(stream, work, seconds);
    if (work->fitted)
        print_readout(stream, work, seconds);
    if (work->memo_bytes || work->arena_bytes || work->snapshots_declined)
        fputs("\nCaches\n", stream);
    if (work->memo_bytes)
        fprintf(stream,
                "  memo    %s; %" PRIu64 " hits in %" PRIu64 " programs, %" PRIu64 " evictions\n",
                phrase_bytes((double)work->memo_bytes).text, work->memo_hits, work->programs,
                work->memo_evictions);
    if (work->arena_bytes)
        fprintf(stream, "  arenas  %s at most\n", phrase_bytes((double)work->arena_bytes).text);
    if (work->fitted && (work->snapshots_stored || work->snapshots_declined))
        fprintf(stream,
                "  terms   %" PRIu64 " terms and fits stored, %" PRIu64 " evicted, %" PRIu64
                " declined\n",
                work->snapshots_stored, work->snapshots_evicted, work->snapshots_declined);
    else if (work->snapshots_stored || work->snapshots_declined)
        fprintf(stream,
                "  traces  %" PRIu64 " hits; %" PRIu64 " snapshots stored, %" PRIu64
                " evicted, %" PRIu64 " declined; %s saved, %s restored\n",
                work->trace_hits, work->snapshots_stored, work->snapshots_evicted,
                work->snapshots_declined, phrase_bytes((double)work->snapshot_bytes_saved).text,
                phrase_bytes((double)work->snapshot_bytes_restored).text);
    if (work->speculated_tiles)
        fprintf(stream, "\nSpeculation: %" PRIu64 " misses in %" PRIu64 " tiles\n",
                work->speculation_misses, work->speculated_tiles);
}

void print_stages(FILE *stream, const lineal_run *run) {
    fputs("Versions\n     from  back end             threads  tile  cache     because\n", stream);
    const lineal_stage *stage;
    const lineal_settings *settings = lineal_run_settings(run);
    const bool keeps_terms = settings->readout && settings->cache != OFF;
    size_t index = 0;
    for (; index < MOST_STAGES_SHOWN && (stage = lineal_run_stage(run, index)); index++) {
        const Phrase cache = PHRASE(keeps_terms           ? "terms"
                                    : stage->sharing      ? "sharing"
                                    : stage->cache_points ? "%u points"
                                                          : "off",
                                    stage->cache_points);
        fprintf(stream, "%9" PRIu64 "  %s%-13s%9u%6u  %-10s%s\n", stage->first, stage->backend,
                stage->speculating ? ", speculating" : "", stage->threads, stage->tile, cache.text,
                stage->reason);
    }
    if (lineal_run_stage(run, index))
        fputs("      ...  and more, which --json lists\n", stream);
}
