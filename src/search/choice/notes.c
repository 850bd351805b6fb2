/* What a reader should know about the model that was chosen. */
#include "search/choice/choice.h"

#include "data/unicode.h"

enum { MOST_NAMED_OUTLIERS = 5 };

static void note_rivals(const Search *search, const lineal_candidate *chosen, Phrase *notes) {
    const lineal_table *table = search->table;
    if (chosen->origin == LINEAL_BASELINE && chosen->train.score < 1)
        phrase_add(notes,
                   "Warning: nothing was found: no formula predicts '%s' better than %s, beyond "
                   "what luck gives on %zu rows.\n",
                   excerpt_of(lineal_table_target_name(table)).text,
                   table->classes ? "its commonest class" : "a constant", table->rows);
    if (chosen->origin == LINEAL_LINEAR)
        phrase_add(notes, "No formula beats a plain linear model by more than luck would, so that "
                          "is the choice.\n");
    if (!chosen->regular)
        phrase_add(notes, "Warning: the formula may have a pole within the columns' ranges.\n");
}

static void note_rows(const Search *search, Phrase *notes) {
    const Problem *problem = problem_of(search);
    bool rare = false;
    for (size_t stratum = 0; stratum < LINEAL_MAX_REGISTERS; stratum++)
        rare |= problem->stratum_weights[stratum] < 1;
    if (problem->drawn_rows < search->table->rows)
        phrase_add(notes, "It was found on a sample of %zu of the %zu rows%s.\n",
                   problem->drawn_rows, search->table->rows,
                   !rare                    ? ""
                   : search->table->classes ? ", with more than their share of the rare classes"
                                            : ", with more than their share of the rare targets");
    if (problem->scaled->rows < problem->drawn_rows)
        phrase_add(notes, "%zu rows are copies of others, and count only as weight.\n",
                   problem->drawn_rows - problem->scaled->rows);
}

/* In the order of the table. `roots` are 0 for them. */
static void name_outliers(const Search *search, const double *values, const double *roots,
                          size_t count, Phrase *notes) {
    const Problem *problem = problem_of(search);
    const lineal_table *table = search->table;
    const Sample *sample = &problem->raw.sample;
    for (size_t named = 0, from = 0; named < MIN(count, MOST_NAMED_OUTLIERS); named++) {
        size_t next = 0, row = SIZE_MAX;
        for (size_t i = 0; i < sample->rows; i++) {
            const size_t own =
                problem->places[i] == SIZE_MAX ? SIZE_MAX : problem->rows[problem->places[i]];
            if (roots[i] == 0 && own >= from && own < row) {
                row = own;
                next = i;
            }
        }
        from = row + 1;
        phrase_add(notes, "%s %s %zu has %.6g for %.3g", named ? "," : "",
                   table->lines ? "line" : "row", table->lines ? table->lines[row] : row + 1,
                   sample->targets[next], values[next]);
    }
    if (count > MOST_NAMED_OUTLIERS)
        phrase_add(notes, ", and %zu more", count - MOST_NAMED_OUTLIERS);
}

static void note_noise(const Search *search, Candidate *chosen, Phrase *notes) {
    const Problem *problem = problem_of(search);
    const Tools *tools = problem->tools;
    const Noise noise = chosen->noise;
    Sample sample = candidate_errors(search, chosen);
    if (isfinite(noise.level) && chosen->member.candidate.train.score < 1 - 1e-9)
        phrase_add(notes,
                   "The errors grow with the value, so rows with small values count for more.\n");
    if (!noise.outliers)
        return;
    size_t count = 0;
    for (size_t i = 0; i < sample.rows; i++)
        count += tools->roots[i] == 0 && problem->places[i] != SIZE_MAX;
    phrase_add(notes,
               count == 1 ? "Warning: %zu row is an outlier, and was left out of the fit:"
                          : "Warning: %zu rows are outliers, and were left out of the fit:",
               count);
    name_outliers(search, tools->values, tools->roots, count, notes);
    for (size_t i = 0; i < sample.rows; i++)
        tools->roots[i] = tools->roots[i] > 0 ? problem->given.roots[i] : 0;
    sample = sample_part(&sample, 0, sample.rows, tools->roots);
    phrase_add(
        notes,
        ". The scores count every row; on the others R2 is %.6g. --noise off fits them all.\n",
        1 - sample_loss(&sample, tools->values) / (sample_variance(&sample) + 1e-300));
}

static void note_trends(const Search *search, int8_t sign, Phrase *notes) {
    Phrase names = {0};
    for (size_t feature = 0; feature < search->table->features; feature++)
        if (problem_of(search)->trends[feature] == sign)
            phrase_add(&names, "%s%s", *names.text ? ", " : "",
                       excerpt_of(search->table->names[feature]).text);
    if (*names.text)
        phrase_add(notes, "Within the columns' ranges it is proved never to %s with %.200s.\n",
                   sign > 0 ? "fall" : "rise", names.text);
}

void write_notes(const Search *search, Candidate *chosen, Phrase *notes) {
    note_rivals(search, &chosen->member.candidate, notes);
    if (chosen->strays)
        phrase_add(notes, "Warning: between the rows, the formula goes far outside the range of "
                          "the targets.\n");
    if (engine_settings(search->engine)->noise == ON)
        note_noise(search, chosen, notes);
    if (chosen->is_correlated)
        phrase_add(
            notes,
            "The errors of neighbouring rows go together, so the standard errors are too small.\n");
    if (*problem_of(search)->units.unnamed.text)
        phrase_add(notes, "Without a unit, and so taken as pure numbers: %.200s.\n",
                   problem_of(search)->units.unnamed.text);
    note_trends(search, 1, notes);
    note_trends(search, -1, notes);
    note_rows(search, notes);
}
