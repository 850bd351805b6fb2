/* A profile's advice for a terminal or a page. */
#include "report/profile.h"

#include "base/common.h"
#include "report/run.h"
#include "settings/settings.h"
#include <inttypes.h>
#include <math.h>

static Phrase describe_effect(const Document *document, const lineal_profile *profile,
                              const lineal_advice *advice) {
    const lineal_held_out *held_out = &advice->held_out;
    const lineal_estimate change = held_out->change;
    if (!advice->changes_result)
        return PHRASE("the same");
    if (!change.samples)
        return PHRASE("changes; no time to score it");
    if (!isfinite(change.value))
        return PHRASE("changes; some predictions are not finite");
    Phrase said =
        PHRASE("%s %.3f to %.3f (%+.3f", score_name(profile->settings->loss, profile->table),
               held_out->before, held_out->after, round(1000 * change.value) / 1000 + 0.0);
    if (change.samples > 1)
        return *phrase_add(&said, document->html ? " ± %.3f)" : " +- %.3f)",
                           change.high - change.value);
    return *phrase_add(&said, ", one seed)");
}

/* How the scores were found; empty if there are none. */
static Phrase describe_scoring(const lineal_profile *profile) {
    lineal_held_out most = {0};
    for (size_t i = 0; i < profile->advice_count; i++)
        if (profile->advice[i]->helps &&
            profile->advice[i]->held_out.change.samples > most.change.samples)
            most = profile->advice[i]->held_out;
    Phrase said = {""};
    if (!most.change.samples)
        return said;
    phrase_add(&said, "Scores are without and with the change, on a held-out fifth of the rows");
    if (most.change.samples > 1)
        phrase_add(&said, ", over up to %zu seeds", most.change.samples);
    if (most.generation >= 0)
        phrase_add(&said, ", at generation %" PRId64, most.generation);
    return *phrase_add(&said, ".%s",
                       most.change.samples > 1 ? "" : " A longer --time-limit tries more seeds.");
}

static void write_helpful(Document *document, const lineal_profile *profile) {
    size_t count = 0;
    int longest = 20;
    for (; count < profile->advice_count && profile->advice[count]->helps; count++)
        longest = MAX(longest, (int)strlen(describe_flags(profile->advice[count]).text));
    if (!count)
        return;
    const int widths[] = {-longest - 2, 16, -30, 0};
    document_heading(document,
                     PHRASE("Changes that helped; the first was timed up to generation %" PRId64,
                            profile->advice[0]->last_generation)
                         .text);
    table_open(document, widths, "flags\ttime saved (%)\tresult");
    for (size_t i = 0; i < count; i++)
        table_row(document, PHRASE("%s\t%s\t%s", describe_flags(profile->advice[i]).text,
                                   phrase_estimate(document, profile->advice[i]->saving).text,
                                   describe_effect(document, profile, profile->advice[i]).text)
                                .text);
    table_close(document);
}

void write_advice(Document *document, const Finding *finding) {
    write_helpful(document, finding->profile);
    const Phrase notes[] = {describe_scoring(finding->profile), describe_other_advice(finding)};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (*notes[i].text)
            document_paragraph(document, PLAIN_TEXT, notes[i].text);
}
