/* Advice that was tried: changes that bear on what limits a profile, each timed against the run. */
#include "measure/study.h"

#include "base/error.h"
#include "settings/table.h"
#include <math.h>

enum { MOST_CHUNKS = 8192, FIRST_REVIEW = 6, FINALISTS = 3 };

/* Halving fewer rows than this would cost the model more than it saves. */
enum { LEAST_ROWS_TO_SAMPLE = 800 };

/* Replicas whose results differ do unlike work in each generation, which long chunks even out. */
static const double chunk_seconds = 0.01;

/* A smaller saving is not worth a flag, and an interval this narrow needs no more time. */
static const double least_saving = 0.02, clear_half_width = 0.01;

/* A change is dropped only after this share of the time, since programs grow in the first
 * generations. The time then goes to the few best, so that they see more of the run, and after the
 * second share to the very best. */
static const double screening_share = 0.2, final_share = 0.4;

/* Of the time, what is kept for scoring the changes that make another search. */
static const double scoring_share = 0.5;

#define BIT(phase) (1U << (phase))
enum {
    RUNNING = BIT(PART_EXECUTE) | BIT(PART_LOSS) | BIT(PHASE_INTERPRET),
    SCORING = RUNNING | BIT(PART_READOUT) | BIT(PART_COMPILE),
    BREEDING = BIT(PART_BREED) | BIT(PART_VARY) | BIT(PART_ADMIT) | BIT(PHASE_COPY),
    EVERYTHING = BIT(PHASE_AND_PART_COUNT) - 1
};

typedef struct {
    lineal_study *study;
    Replicas *replicas;
    unsigned limits;             /* a bit for each phase or part that is worth advice */
    size_t chunks, whole_chunks; /* in all, and up to the end of the last whole run */
    double generations[MOST_CHUNKS], times[1 + MOST_ADVICE][MOST_CHUNKS];
} Advising;

/* The limiting part, and any other that saves half as much. */
static unsigned find_limits(const lineal_study *study) {
    const lineal_profile *profile = &study->profile;
    const lineal_phase *limit =
        profile->limiting_part ? profile->limiting_part : profile->limiting_phase;
    unsigned limits = 0;
    for (int phase = 0; limit && phase < PHASE_AND_PART_COUNT; phase++) {
        const lineal_phase *other = &study->phases[phase];
        const bool innermost = phase >= PHASE_COUNT || phase == PHASE_SELECT;
        if (other == limit ||
            (innermost && other->curve[HALF_SPEED].value > limit->curve[HALF_SPEED].value / 2))
            limits |= BIT(phase);
    }
    return limits;
}

/* A checkpoint fixes whatever decides the result. */
static void propose(Advising *advising, unsigned bears_on, const char *name, const char *value) {
    lineal_study *study = advising->study;
    const bool changes_result = setting_row_named(name)->info.group != LINEAL_GROUP_SPEED;
    const size_t index = advising->replicas->count - 1;
    if (!(bears_on & advising->limits) || (changes_result && study->start) ||
        index == MOST_ADVICE || !study_can_apply(study, name, value))
        return;
    study->advised_values[index] = PHRASE("%s", value);
    study->advice[index] =
        (lineal_advice){name, study->advised_values[index].text, changes_result, .loss_ratio = NAN,
                        .held_out = {NAN, NAN, {NAN, NAN, NAN}, -1}};
    Replica *replica = replicas_add(advising->replicas, PHRASE("%s %s", name, value).text);
    replica->own_result = changes_result;
    replica->optional = true;
}

static void propose_count(Advising *advising, unsigned bears_on, const char *name, int64_t count) {
    propose(advising, bears_on, name, PHRASE("%lld", (long long)count).text);
}

/* Speed settings that were given, and that the defaults usually beat. */
static void propose_defaults(Advising *advising) {
    const lineal_settings *given = &advising->study->settings,
                          *resolved = &advising->study->resolved;
    if (given->backend != AUTO)
        propose(advising, SCORING, "backend", "auto");
    if (resolved->threads != advising->study->usual_threads)
        propose_count(advising, EVERYTHING, "threads", advising->study->usual_threads);
    if (resolved->isa < widest_isa() && backend_table[resolved->backend].tiled)
        propose(advising, SCORING, "isa", "auto");
    if (!given->skip_introns)
        propose(advising, SCORING, "skip-introns", "on");
    if (!given->memo)
        propose(advising, SCORING, "memo", "on");
    if (given->cache == OFF || (given->cache != AUTO && !resolved->readout))
        propose(advising, SCORING | BREEDING, "cache", "auto");
    if (given->cache_memory != AUTO)
        propose(advising, SCORING, "cache-memory", "auto");
    if (given->tile != AUTO && backend_table[resolved->backend].tiled)
        propose(advising, RUNNING, "tile", "auto");
}

/* Less work for each program, which makes it another search. */
static void propose_smaller_search(Advising *advising) {
    const lineal_table *table = advising->study->table;
    lineal_settings settings = advising->study->resolved;
    const double rows = fmin((double)table->rows * (1 - settings.validation),
                             settings.sample == UNLIMITED ? INFINITY : (double)settings.sample);
    if (settings.readout > 1)
        propose_count(advising, SCORING | BREEDING | BIT(PART_REFINE), "readout",
                      settings.readout / 2);
    if (settings.readout && rows >= LEAST_ROWS_TO_SAMPLE)
        propose_count(advising, RUNNING | BIT(PART_READOUT), "sample", lround(rows / 200) * 100);
    if (settings.readout >= 4)
        propose_count(advising, BIT(PART_READOUT), "readout", settings.readout * 3 / 4);
    if (settings.refinement > 0)
        propose(advising, BIT(PART_REFINE), "refinement", "0");
    if (settings.formulas > 0) {
        propose(advising, BIT(PART_FORMULAS), "formulas", PHRASE("%g", settings.formulas / 2).text);
        propose(advising, BIT(PART_FORMULAS), "formulas", "0");
    }
    const LengthRange length = settings.length;
    if (!settings.readout && length.most > 1)
        propose(advising, BIT(PART_EXECUTE) | BIT(PART_COMPILE) | BREEDING, "length",
                PHRASE(length.least == length.most ? "%d" : "%d:%d",
                       (int)MIN(length.least, length.most / 2), (int)length.most / 2)
                    .text);
    const uint32_t cheap = settings.ops & ~operators_with(OPERATOR_FUNCTION);
    if (cheap && cheap != settings.ops) {
        Phrase names;
        settings.ops = cheap;
        lineal_settings_get(&settings, "ops", names.text, sizeof names.text);
        propose(advising, BIT(PART_EXECUTE), "ops", names.text);
    }
    if (!settings.readout && settings.loss == LOSS_LOG)
        propose(advising, BIT(PART_LOSS), "loss", "error");
    if (settings.tournament > 2)
        propose_count(advising, BIT(PHASE_SELECT), "tournament", MAX(settings.tournament / 2, 2));
    if (settings.elitism > 0)
        propose(advising, BIT(PHASE_SELECT), "elitism", "0");
}

/* Ways of saving work that cost some themselves. */
static void propose_less_machinery(Advising *advising) {
    const lineal_settings *resolved = &advising->study->resolved;
    if (backend_table[resolved->backend].compiles)
        propose(advising, BIT(PART_COMPILE), "backend",
                backend_table[backend_table[resolved->backend].interpreter].name);
    if (resolved->cache != OFF && !resolved->readout)
        propose(advising, BIT(PART_COMPILE) | BIT(PART_ADMIT), "cache", "off");
    if (resolved->memo)
        propose(advising, BIT(PART_ADMIT), "memo", "off");
}

/* Returns false once the time is up. */
static bool play_chunk(Advising *advising) {
    Replicas *replicas = advising->replicas;
    const lineal_progress *baseline = lineal_run_progress(replicas->at->run);
    const int64_t before = baseline->generation;
    for (const size_t *index = replicas->order; index < replicas->order + replicas->count;
         index++) {
        const Replica *replica = &replicas->at[*index];
        if (replica->dropped)
            continue;
        /* Another search can find an exact formula sooner, and then takes no more time. */
        const bool stopped = lineal_run_progress(replica->run)->finished;
        double *seconds = &advising->times[*index][advising->chunks];
        if ((*seconds = stopped ? 1e-9 : replica_play(replicas, *index, true, INFINITY)) == 0)
            return false;
    }
    advising->generations[advising->chunks++] = (double)(baseline->generation - before);
    if (baseline->finished)
        advising->whole_chunks = advising->chunks;
    for (size_t index = 1; !replicas->passes && index < replicas->count; index++)
        if (!replicas->at[index].dropped) {
            lineal_advice *advice = &advising->study->advice[index - 1];
            /* A loss of another kind, or on other rows, does not compare. */
            if (strcmp(advice->name, "sample") != 0 && strcmp(advice->name, "loss") != 0)
                advice->loss_ratio =
                    lineal_run_progress(replicas->at[index].run)->best_loss / baseline->best_loss;
            advice->last_generation = baseline->generation;
        }
    return true;
}

/* Part of a second run would weigh the early generations twice, so only whole ones count. */
static void estimate(Advising *advising) {
    const lineal_study *study = advising->study;
    const size_t chunks = advising->whole_chunks ? advising->whole_chunks : advising->chunks;
    for (size_t index = 1; index < advising->replicas->count; index++) {
        Replica *replica = &advising->replicas->at[index];
        const int64_t limit = study->resolved.generations;
        const double left =
            limit == UNLIMITED ? 0 : (double)(limit - study->advice[index - 1].last_generation);
        if (!replica->dropped)
            replica->saving = drifting_saving(advising->times[0], advising->times[index],
                                              advising->generations, chunks, left);
    }
}

/* Drops what is no help, or surely not among the best of those that keep the result, or of those
 * that change it. If it is `late` and the end of the run has not been seen, only the leaders go on.
 * Returns whether any needs more time. */
static bool review(Advising *advising, bool late) {
    Replicas *replicas = advising->replicas;
    const bool covered =
        advising->whole_chunks || advising->study->resolved.generations == UNLIMITED;
    bool open = false;
    estimate(advising);
    for (Replica *replica = replicas->at + 1; replica < replicas->at + replicas->count; replica++) {
        size_t better = 0, ahead = 0;
        for (size_t other = 1; other < replicas->count; other++) {
            if (replicas->at[other].own_result != replica->own_result)
                continue;
            better += replicas->at[other].saving.low > replica->saving.high;
            ahead += !replicas->at[other].dropped &&
                     replicas->at[other].saving.value > replica->saving.value;
        }
        if (replica->saving.high < least_saving || better >= FINALISTS ||
            (late && !covered && ahead))
            replica_drop(replica);
        open |= !replica->dropped &&
                !(covered && replica->saving.high - replica->saving.value <= clear_half_width);
    }
    return open;
}

static bool saves_time(const lineal_advice *advice) {
    return advice->saving.low > 0 && advice->saving.value >= least_saving;
}

static int rank_of(const lineal_advice *advice) {
    return advice->helps ? advice->changes_result : 2;
}

static int best_first(const void *a, const void *b) {
    const lineal_advice *left = *(const lineal_advice *const *)a,
                        *right = *(const lineal_advice *const *)b;
    if (rank_of(left) != rank_of(right))
        return rank_of(left) - rank_of(right);
    return (left->saving.value < right->saving.value) - (left->saving.value > right->saving.value);
}

void advice_rank(lineal_study *study, size_t count) {
    study->profile.advice_count = 0;
    for (lineal_advice *advice = study->advice; advice < study->advice + count; advice++) {
        advice->helps = saves_time(advice);
        if (!isnan(advice->saving.value))
            study->advice_list[study->profile.advice_count++] = advice;
    }
    qsort((void *)study->advice_list, study->profile.advice_count, sizeof(const lineal_advice *),
          best_first);
}

static lineal_status time_changes(Advising *advising, double seconds, lineal_error *error) {
    lineal_study *study = advising->study;
    Replicas *replicas = advising->replicas;
    replicas->deadline = study->began_at + (uint64_t)(seconds * 1e9);
    for (size_t next_review = FIRST_REVIEW; replicas->count > 1 && advising->chunks < MOST_CHUNKS &&
                                            replicas_next_chunk(replicas) &&
                                            play_chunk(advising);) {
        const bool due =
            advising->chunks >= next_review &&
            (advising->whole_chunks || seconds_since(study->began_at) > screening_share * seconds);
        if (!due && advising->whole_chunks != advising->chunks)
            continue;
        next_review = advising->chunks + advising->chunks / 4;
        if (!review(advising, seconds_since(study->began_at) > final_share * seconds))
            break;
    }
    estimate(advising);
    for (size_t index = 1; index < replicas->count; index++)
        study->advice[index - 1].saving = replicas->at[index].saving;
    return replicas_close(replicas, error);
}

static lineal_status score_changes(lineal_study *study, size_t count, double seconds,
                                   lineal_error *error) {
    lineal_advice *changes[MOST_ADVICE];
    size_t listed = 0;
    for (lineal_advice *advice = study->advice; advice < study->advice + count; advice++)
        if (advice->changes_result && saves_time(advice))
            changes[listed++] = advice;
    return score_held_out(study, changes, listed, seconds, error);
}

lineal_status lineal_study_advise(lineal_study *study, double seconds, lineal_error *error) {
    TRY(study_begin_after_profile(study, seconds, error));
    Advising *advising = calloc(1, sizeof *advising);
    if (!advising)
        return OUT_OF_MEMORY(error);
    Replicas *replicas = advising->replicas = study_replicas(study, seconds, NULL);
    replicas->chunk_seconds = chunk_seconds;
    replicas_add(replicas, "");
    advising->study = study;
    advising->limits = find_limits(study);
    propose_defaults(advising);
    propose_less_machinery(advising);
    propose_smaller_search(advising);

    /* The likeliest come first, and a few well timed are worth more than all timed badly. */
    const double timing_share =
        replicas->at[replicas->count - 1].own_result ? 1 - scoring_share : 1;
    const double each =
        least_replica_seconds(study, study->profile.generation_seconds) / timing_share;
    study->profile.advice_seconds_needed =
        replicas->count > 1 ? each * (double)MIN(replicas->count, 1 + FINALISTS) : 0;
    replicas->count = (size_t)fmin((double)replicas->count, seconds / each);
    const size_t count = MAX(replicas->count, 1) - 1;
    lineal_status status = time_changes(advising, timing_share * seconds, error);
    free(advising);
    if (!status)
        status = score_changes(study, count, seconds - seconds_since(study->began_at), error);
    advice_rank(study, count);
    return study_end(study, status, error);
}
