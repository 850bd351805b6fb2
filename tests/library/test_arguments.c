/* Every exported function, with NULL, zero and huge arguments. A new one needs a line here:
 * variation.h explains them. */
#include "support.h"

#include "variation.h"
#include <causal.h>
#include <unistd.h>

enum { ROWS = 4, FEATURES = 2 };

/* Each call has a process of its own, so it may change or destroy these, and frees nothing. */
static lineal_settings *settings;
static lineal_table *table, *classes, *without_target;
static lineal_programs *programs;
static lineal_model *model;
static lineal_checkpoint *checkpoint;
static char *model_text;
static char checkpoint_path[] = "/tmp/lineal-checkpoint-XXXXXX";

static const float floats[ROWS * FEATURES] = {1, 2, 3, 4, 5, 6, 7, 8};
static const double doubles[ROWS * FEATURES] = {1, 2, 3, 4, 5, 6, 7, 9};

static const lineal_column columns[] = {{"x", LINEAL_NUMBERS, doubles},
                                        {"y", LINEAL_NUMBERS, doubles}};
static const lineal_column without_numbers[] = {{"x", LINEAL_NUMBERS}, {"y", LINEAL_NUMBERS}};
static const lineal_column without_texts[] = {{"x", LINEAL_TEXTS}, {"y", LINEAL_NUMBERS, doubles}};
static const lineal_column of_no_type[] = {{"x", INT32_MAX, doubles},
                                           {"y", LINEAL_NUMBERS, doubles}};
#define COLUMNS                                                                                    \
    VARY(columns, without_numbers, MUST_FAIL,                                                      \
         VARY(columns, without_texts, MUST_FAIL,                                                   \
              VARY(columns, of_no_type, MUST_FAIL, NEEDED(columns))))

/* Room for results. */
static lineal_table *new_table, *other_table;
static lineal_programs *new_programs;
static lineal_model *new_model;
static lineal_checkpoint *new_checkpoint;
static lineal_evaluator *new_evaluator;
static lineal_run *new_run;
static lineal_trace *new_trace;
static lineal_machine *new_machine;
static char *new_text;
static float float_room[64];
static double double_room[64];

/* A table that must have rows, and one that must have a target too. */
#define WITH_ROWS(t) VARY(t, lineal_model_columns(model), MUST_FAIL, NEEDED(t))
#define TRAINING(t) VARY(t, without_target, MUST_FAIL, WITH_ROWS(t))
#define ANY_TABLE(t) VARY(t, lineal_model_columns(model), MAY_PASS, NEEDED(t))

static lineal_evaluator *evaluator(void) {
    lineal_evaluator *made = evaluator_for(table, "threads 1");
    assert_ok(lineal_evaluate(made, programs->instructions, programs->offsets, 1, NULL, double_room,
                              NULL, NULL, &test_error));
    return made;
}

static lineal_run *run(void) {
    lineal_run *made;
    assert_ok(lineal_run_create(table, settings, &made, &test_error));
    assert_ok(lineal_run_advance(made, 1, 0));
    return made;
}

static lineal_model *model_of_two_features(void) {
    assert_ok(lineal_run_model(run(), LINEAL_CHOSEN, &new_model, &test_error));
    return new_model;
}

static void own_operator(float *results, const float *a, const float *b, size_t count,
                         void *context) {
    (void)b, (void)context;
    memcpy(results, a, count * sizeof *a);
}

static void own_loss(double *losses, const float *const *outputs, size_t width,
                     const float *targets, size_t count, void *context) {
    (void)outputs, (void)width, (void)targets, (void)context;
    memset(losses, 0, count * sizeof *losses);
}

static void gather(const void *own, size_t size, void *all, void *context) {
    (void)context;
    memcpy(all, own, size);
}

static void settings_calls(void) {
    VALUE(lineal_version, !result);
    VALUE(lineal_operator_name, !result, EXTREME(1, MUST_FAIL));
    VALUE(lineal_setting_at, !result, INDEX(1));
    VALUE(lineal_settings_create, !result, OPTIONAL(settings));
    VOID(lineal_settings_destroy, OPTIONAL(settings));
    STATUS(lineal_settings_set, NEEDED(settings), NEEDED("seed"), NEEDED("2"));
    VALUE(lineal_settings_get, result < 0, OPTIONAL(settings), NEEDED("ops"), TEXT);
    STATUS(lineal_settings_add_operator, NEEDED(settings), NEEDED("same"), INT_COUNT(1),
           NEEDED(own_operator), NULL, OPTIONAL(&(uint8_t){0}));
    VOID(lineal_settings_set_loss, OPTIONAL(settings), OPTIONAL(own_loss), NULL);
    STATUS(lineal_settings_set_ranks, NEEDED(settings), INT_INDEX(1), INT_COUNT(2), NEEDED(gather),
           NULL);
    VALUE(lineal_run_notices, result < 0, NEEDED(run()), OPTIONAL(settings), TEXT);
    VALUE(lineal_evaluator_notices, result < 0, NEEDED(evaluator()), OPTIONAL(settings), TEXT);
    STATUS(lineal_machine_describe, OPTIONAL(settings), NEEDED(&new_machine));
    VOID(lineal_machine_destroy, NULL);
}

static const char *const labels[] = {"first", "second"};

static lineal_table *in_groups(void) {
    assert_ok(
        lineal_table_create((float[]){0, 1, 0, 1}, floats, ROWS, 1, 0, &new_table, &test_error));
    return new_table;
}

static void table_calls(void) {
    STATUS(lineal_table_read, NEEDED(FIXTURES "/table-1.csv"), OPTIONAL(settings), NULL,
           NEEDED(&new_table));
    STATUS(lineal_table_create, NEEDED(floats), OPTIONAL(floats), COUNT(ROWS), COUNT(FEATURES),
           INDEX(0), NEEDED(&new_table));
    STATUS(lineal_table_create_double, NEEDED(doubles), OPTIONAL(doubles), COUNT(ROWS),
           COUNT(FEATURES), INDEX(0), NEEDED(&new_table));
    STATUS(lineal_table_from_columns, COLUMNS, COUNT(2), COUNT(ROWS), INDEX(0), OPTIONAL(settings),
           NEEDED(&new_table));
    STATUS(lineal_table_generate, COUNT(ROWS), COUNT(FEATURES), NEEDED(&new_table));
    STATUS(lineal_table_set_label, NEEDED(classes), INDEX(1), NEEDED("label"));
    STATUS(lineal_table_set_weights, NEEDED(table), NEEDED(floats));
    STATUS(lineal_table_set_error_bars, NEEDED(table), NEEDED(doubles));
    STATUS(lineal_table_set_groups, NEEDED(in_groups()), INDEX(0), NEEDED(labels), COUNT(2));
    STATUS(lineal_table_set_targets, NEEDED(table), NEEDED(floats), COUNT(2));
    STATUS(lineal_table_split, WITH_ROWS(table), REAL(0.5, MUST_FAIL), ANY_SIZE(1),
           NEEDED(&new_table), NEEDED(&other_table));
    VOID(lineal_table_destroy, OPTIONAL(table));
    VALUE(lineal_table_rows, !result, WITH_ROWS(table));
    VALUE(lineal_table_features, !result, ANY_TABLE(table));
    VALUE(lineal_table_classes, !result, ANY_TABLE(classes));
    VALUE(lineal_table_feature_name, !result, ANY_TABLE(table), INDEX(1));
    VALUE(lineal_table_label, !result, ANY_TABLE(classes), INDEX(1));
    VALUE(lineal_table_target_name, !result || !*result, ANY_TABLE(table));
    VALUE(lineal_table_origin, !result || !*result, ANY_TABLE(table));
    VOID(lineal_table_notes, ANY_TABLE(table));
    VALUE(lineal_table_gap_counts, !result, ANY_TABLE(table));
}

static void program_calls(void) {
    STATUS(lineal_programs_read, NEEDED(FIXTURES "/program-1.txt"), ANY_SIZE(9), OPTIONAL(settings),
           NEEDED(&new_programs));
    STATUS(lineal_programs_parse, NEEDED("r[1] = f1"), ANY_SIZE(1), OPTIONAL(settings),
           NEEDED(&new_programs));
    VOID(lineal_programs_destroy, OPTIONAL(programs));
    assert_true(!lineal_operator_name(-1) && !lineal_operator_name(BUILT_IN_OPERATORS));
    VALUE(lineal_instruction_format, result < 0, NEEDED(programs->instructions), OPTIONAL(settings),
          TEXT);
    static lineal_node nodes[8] = {{LINEAL_NODE_FEATURE}, {LINEAL_NODE_END}};
    STATUS(lineal_node_named, NEEDED("add"), OPTIONAL(settings), NEEDED(nodes),
           OPTIONAL(&(size_t){0}));
    STATUS(lineal_trees_parse, NEEDED("f1"), OPTIONAL(settings), NEEDED(nodes),
           NEEDED(&(size_t){0}));
    STATUS(lineal_trees_convert, NEEDED(nodes), INDEX(2), COUNT(1), NEEDED(&new_programs),
           OPTIONAL((size_t[2]){0}));
    STATUS(lineal_trace_create, NEEDED(programs->instructions), INDEX(1), WITH_ROWS(table),
           INDEX(1), OPTIONAL(settings), NEEDED(&new_trace));
    VOID(lineal_trace_destroy, NULL);
}

static void model_calls(void) {
    VOID(lineal_model_destroy, OPTIONAL(model));
    STATUS(lineal_model_save, NEEDED(model), NEEDED("/dev/null"));
    STATUS(lineal_model_read, NEEDED(FIXTURES "/model-1.json"), OPTIONAL(settings),
           NEEDED(&new_model));
    STATUS(lineal_model_parse, NEEDED(model_text), OPTIONAL(settings), NEEDED(&new_model));
    VALUE(lineal_model_columns, !result, NEEDED(model));
    VALUE(lineal_model_front, !result, NEEDED(model));
    STATUS(lineal_model_pick, NEEDED(model_of_two_features()),
           VARY(0, HUGE_SIZE, MUST_FAIL, LINEAL_CHOSEN), NEEDED(&new_model));
    VOID(lineal_model_rows_outside, OPTIONAL(model), OPTIONAL(without_target));
    static lineal_constant constants[LINEAL_MAX_CONSTANTS];
    STATUS(lineal_model_constants, NEEDED(model), ANY_TABLE(without_target), NEEDED(constants),
           NEEDED(&(size_t){0}));
    VALUE(lineal_model_size, !result, NEEDED(model));
    STATUS(lineal_model_read_table, NEEDED(model), NEEDED(FIXTURES "/table-1.csv"),
           OPTIONAL(settings), NEEDED(&new_table));
    STATUS(lineal_model_table_from_columns, NEEDED(model_of_two_features()), COLUMNS,
           COUNT(FEATURES), COUNT(ROWS), OPTIONAL(settings), NEEDED(&new_table));
    STATUS(lineal_model_export_warning, NEEDED(model), NEEDED("c"), NEEDED(&new_text));
    STATUS(lineal_model_predict, NEEDED(model), ANY_TABLE(without_target), OPTIONAL(double_room),
           OPTIONAL(float_room), OPTIONAL(&(lineal_score){0}));
    STATUS(lineal_model_export, NEEDED(model), NEEDED("c"), NEEDED(&new_text));
}

static lineal_fit *new_fit;
static const lineal_fit_request request = {"a*f1 + b"};

static lineal_fit *fit(void) {
    assert_ok(lineal_fit_create(table, NULL, &request, &new_fit, &test_error));
    return new_fit;
}

static void fit_calls(void) {
    STATUS(lineal_fit_create, TRAINING(table), OPTIONAL(settings), NEEDED(&request),
           NEEDED(&new_fit));
    VOID(lineal_fit_destroy, OPTIONAL(fit()));
    STATUS(lineal_model_intervals, NEEDED(fit()->model), WITH_ROWS(table), REAL(0.95, MUST_FAIL),
           true, NEEDED(double_room), NEEDED(double_room + ROWS));
}

static void evaluator_calls(void) {
    STATUS(lineal_evaluator_create, TRAINING(table), OPTIONAL(settings), NEEDED(&new_evaluator));
    VOID(lineal_evaluator_destroy, OPTIONAL(evaluator()));
    STATUS(lineal_evaluate, NEEDED(evaluator()), NEEDED(programs->instructions),
           NEEDED(programs->offsets), INDEX(1), OPTIONAL(&(int32_t){INT32_MAX}),
           OPTIONAL(double_room), OPTIONAL(float_room), OPTIONAL(float_room + ROWS));
    STATUS(lineal_evaluator_set_table, NEEDED(evaluator()), TRAINING(table));
    STATUS(lineal_evaluator_set_rows, NEEDED(evaluator()), OPTIONAL(&(size_t){1}), COUNT(1));
    STATUS(lineal_evaluator_set_loss, NEEDED(evaluator()), NEEDED("absolute"));
    STATUS(lineal_evaluator_set_initial_registers, NEEDED(evaluator()), NEEDED(floats), INDEX(1));
    STATUS(lineal_evaluator_set_output_registers, NEEDED(evaluator()), NEEDED(&(uint32_t){1}),
           COUNT(1));
    STATUS(lineal_evaluator_fit, NEEDED(evaluator()), NEEDED(programs->instructions),
           NEEDED(programs->offsets), INDEX(1), NULL, ANY_SIZE(2), true, NEEDED(&new_programs));
    STATUS(lineal_lexicase, NEEDED(evaluator()), NEEDED(floats), COUNT(ROWS), COUNT(FEATURES),
           VARY(0, NAN, MUST_FAIL, VARY(0, -3, MUST_FAIL, 0)), ANY_SIZE(1), 1,
           NEEDED(&(uint32_t){0}), INDEX(1));
    STATUS(lineal_evaluator_set_profiler, NEEDED(evaluator()), NULL);
    VALUE(lineal_evaluator_work, !result, NEEDED(evaluator()));
    VALUE(lineal_evaluator_stage, !result, NEEDED(evaluator()), INDEX(0));
    VALUE(lineal_evaluator_settings, !result, NEEDED(evaluator()));
    VALUE(lineal_winning_class, !result, NEEDED(floats), COUNT(2), INDEX(1));
}

static void run_calls(void) {
    STATUS(lineal_run_create, TRAINING(table), OPTIONAL(settings), NEEDED(&new_run));
    VOID(lineal_run_destroy, OPTIONAL(run()));
    VALUE(lineal_run_advance, result, NEEDED(run()), ANY_SIZE(1), REAL(1, MAY_PASS));
    VOID(lineal_run_interrupt, OPTIONAL(run()));
    VALUE(lineal_run_progress, !result, NEEDED(run()));
    VALUE(lineal_run_work, !result, NEEDED(run()));
    VALUE(lineal_run_stage, !result, NEEDED(run()), INDEX(0));
    VALUE(lineal_run_settings, !result, NEEDED(run()));
    VALUE(lineal_run_digest, !result, NEEDED(run()));
    VALUE(lineal_run_milestone, !result, NEEDED(run()), INDEX(0));
    STATUS(lineal_run_model, NEEDED(run()), VARY(0, HUGE_SIZE, MUST_FAIL, LINEAL_CHOSEN),
           NEEDED(&new_model));
    STATUS(lineal_run_leader, NEEDED(run()), NEEDED(&new_model));
    STATUS(lineal_run_save, NEEDED(run()), NEEDED("/dev/null"), OPTIONAL("note"));
    STATUS(lineal_run_resume, TRAINING(table), OPTIONAL(settings), OPTIONAL(checkpoint),
           NEEDED(&new_run));
    STATUS(lineal_checkpoint_read, NEEDED(checkpoint_path), NEEDED(&new_checkpoint));
    VOID(lineal_checkpoint_destroy, OPTIONAL(checkpoint));
    VALUE(lineal_checkpoint_note, !result || !*result, NEEDED(checkpoint));
    STATUS(lineal_checkpoint_settings, NEEDED(checkpoint), NEEDED(settings));
}

static lineal_study *new_study;
static const lineal_profile *profile;
static const lineal_tuning *tuning;

static lineal_study *run_study(void) {
    assert_ok(lineal_study_create(table, settings, NULL, &new_study, &test_error));
    return new_study;
}

static lineal_study *profiled(void) {
    assert_ok(lineal_study_profile(run_study(), 0.001, NULL, &profile, &test_error));
    return new_study;
}

static void measure_calls(void) {
    STATUS(lineal_study_create, TRAINING(table), OPTIONAL(settings), NULL, NEEDED(&new_study));
    VOID(lineal_study_destroy, OPTIONAL(run_study()));
    VOID(lineal_study_watch, OPTIONAL(run_study()), NULL, NULL);
    STATUS(lineal_study_profile, NEEDED(run_study()), REAL(0.001, MUST_FAIL), OPTIONAL(""),
           NEEDED(&profile));
    STATUS(lineal_study_verify, NEEDED(profiled()), REAL(0.001, MUST_FAIL));
    STATUS(lineal_study_advise, NEEDED(profiled()), REAL(0.001, MUST_FAIL));
    STATUS(lineal_study_tune, NEEDED(run_study()), REAL(0.001, MUST_FAIL), NEEDED(&tuning));
    static const lineal_forecasts *forecasts;
    STATUS(lineal_study_forecast, NEEDED(run_study()), REAL(0.001, MUST_FAIL),
           NEEDED(&(unsigned){4}), COUNT(1), OPTIONAL("core:4 pu:1"), NEEDED(&forecasts));
    STATUS(lineal_study_tuning_seconds, NEEDED(run_study()), NEEDED(&(double){0}));
}

static const char *const phases[] = {"first", "second"};
static const int parents[] = {CAUSAL_OTHER, 0};
static causal_profiler *profiler;
static causal_trial trial = {.units = 1, .seconds = 1, .worked = {0.5, 0.5}};
static const char *unavailable;
static const double *samples;

static causal_thread *thread(void) {
    return causal_join(profiler, 0);
}

/* Ends a study after a few turns, however long it was to be. */
static bool work(void *context, int turn) {
    (void)context, (void)turn;
    static int turns;
    causal_thread *self = thread();
    causal_progress(self);
    causal_phase(self, 0);
    causal_phase(self, 1);
    causal_progress(self);
    causal_leave(self);
    return ++turns < 200;
}

static causal_study *study(void) {
    causal_study *made = causal_study_create(profiler, work, NULL);
    causal_study_run(made, 60);
    return made;
}

static causal_profiler *watched(void) {
    causal_count_events(profiler, "");
    causal_record(profiler, 8);
    work(NULL, 0);
    return profiler;
}

static FILE *sink(void) {
    return fopen("/dev/null", "we");
}

static void profiler_calls(void) {
    VALUE(causal_create, !result, NEEDED(phases), INT_COUNT(2), INT_COUNT(1));
    VALUE(causal_create_nested, !result, NEEDED(phases), OPTIONAL(parents), INT_COUNT(2),
          INT_COUNT(1));
    VALUE(causal_parent, result == CAUSAL_OTHER,
          NEEDED(causal_create_nested(phases, parents, 2, 1)), INT_INDEX(1));
    VOID(causal_destroy, OPTIONAL(profiler));
    VALUE(causal_join, !result, NEEDED(profiler), INT_INDEX(0));
    VOID(causal_leave, OPTIONAL(thread()));
    VOID(causal_phase, OPTIONAL(thread()), INT_INDEX(1));
    VOID(causal_sample, OPTIONAL(thread()), INT_INDEX(1));
    VOID(causal_sampled_part, OPTIONAL(causal_sample(thread(), 0)), INT_INDEX(1));
    VOID(causal_advance, OPTIONAL(thread()), ANY_SIZE(1));
    VOID(causal_settle, OPTIONAL(thread()));
    VOID(causal_wait, OPTIONAL(thread()));
    VOID(causal_resume, OPTIONAL(thread()), ANY_SIZE(1));
    VOID(causal_progress, OPTIONAL(thread()));
    VALUE(causal_stretch, result != 1, OPTIONAL(thread()));
    VALUE(causal_now, !result);
    VALUE(causal_seconds, !(result > 0), NEEDED(watched()),
          VARY(0, INT32_MAX, MUST_FAIL, VARY(0, INT32_MIN, MAY_PASS, 0)), INT_INDEX(0));
    VOID(causal_begin, OPTIONAL(profiler), INT_INDEX(1), REAL(0.5, MAY_PASS));
    VOID(causal_end, OPTIONAL(profiler), OPTIONAL(&trial));
    VALUE(causal_predict_seconds, !(result > 0), OPTIONAL(profiler), NEEDED(&trial),
          NEEDED(&trial));
    VALUE(causal_saving, isnan(result.value), NEEDED(doubles), NEEDED(doubles), COUNT(8));
    VALUE(causal_count_events, !result, NEEDED(profiler), OPTIONAL(""));
    VALUE(causal_event, !result, NEEDED(watched()), INT_INDEX(1), OPTIONAL(&unavailable));
    VALUE(causal_event_unit, !result, NEEDED(watched()), INT_INDEX(1));
    VOID(causal_event_note, OPTIONAL(watched()), INT_INDEX(1));
    VOID(causal_event_count, OPTIONAL(watched()), INT_INDEX(0), INT_INDEX(0), INT_INDEX(0));
    VALUE(causal_record, !result, NEEDED(profiler), INDEX(8));
    VALUE(causal_timeline, !result, NEEDED(watched()), INT_INDEX(0), OPTIONAL(&(size_t){0}));
}

static void causal_study_calls(void) {
    VALUE(causal_study_create, !result, NEEDED(profiler), OPTIONAL(work), NULL);
    VOID(causal_study_destroy, OPTIONAL(study()));
    VOID(causal_study_run, OPTIONAL(study()), REAL(0.01, MAY_PASS));
    VOID(causal_study_saving, OPTIONAL(study()), INT_INDEX(1), INT_INDEX(5));
    VOID(causal_study_samples, OPTIONAL(study()), INT_INDEX(1), INT_INDEX(5), OPTIONAL(&samples),
         OPTIONAL(&samples));
    VALUE(causal_study_share, !(result > 0), NEEDED(study()), INT_INDEX(1));
    VOID(causal_study_aim, OPTIONAL(study()), REAL(0.01, MAY_PASS));
    VOID(causal_study_clear, OPTIONAL(study()));
    VOID(causal_study_run_until_clear, OPTIONAL(study()), REAL(0.01, MAY_PASS));
    VALUE(causal_study_naive, !(result > 0), NEEDED(study()), INT_INDEX(1), INT_INDEX(5));
    VOID(causal_study_doubt, OPTIONAL(study()), INT_INDEX(0), OPTIONAL(&(causal_doubt){0}));
    VOID(causal_study_limiting_part, OPTIONAL(study()));
    VOID(causal_study_limit, OPTIONAL(study()));
    VOID(causal_study_needs, OPTIONAL(study()));
    VOID(causal_study_warning, OPTIONAL(study()), INT_INDEX(0), TEXT);
    VOID(causal_study_print, OPTIONAL(study()), OPTIONAL(sink()));
    VOID(causal_study_write_json, OPTIONAL(study()), OPTIONAL(sink()));
    VOID(causal_study_write_coz, OPTIONAL(study()), OPTIONAL(sink()));
}

static void all_calls(void) {
    settings_calls();
    table_calls();
    program_calls();
    model_calls();
    fit_calls();
    evaluator_calls();
    run_calls();
    measure_calls();
    profiler_calls();
    causal_study_calls();
}

/* The fixture's first two rows, without their last column. */
static void read_without_target(void) {
    char path[] = "/tmp/lineal-table-XXXXXX", line[256];
    FILE *whole = fopen(FIXTURES "/table-1.csv", "re"), *cut = fdopen(mkstemp(path), "w");
    for (int lines = 0; lines < 3 && fgets(line, sizeof line, whole); lines++)
        fprintf(cut, "%.*s\n", (int)(strrchr(line, ',') - line), line);
    fclose(whole);
    fclose(cut);
    assert_ok(lineal_model_read_table(model, path, NULL, &without_target, &test_error));
    unlink(path);
}

static void make_fixtures(void) {
    settings =
        lineal_settings_create(settings_of("threads 1 population 8 generations 2 readout off"));
    table = generated_table(ROWS, FEATURES);
    programs = programs_of("r[1] = f1 + f2");
    profiler = causal_create(phases, 2, 1);
    assert_ok(lineal_table_create(floats, (float[]){0, 1, 0, 1}, ROWS, FEATURES, 2, &classes,
                                  &test_error));
    assert_ok(lineal_model_read(FIXTURES "/model-1.json", NULL, &model, &test_error));
    assert_ok(lineal_model_export(model, "json", &model_text, &test_error));
    read_without_target();
    lineal_run *saved = run();
    close(mkstemp(checkpoint_path));
    assert_ok(lineal_run_save(saved, checkpoint_path, "note", &test_error));
    lineal_run_destroy(saved);
    assert_ok(lineal_checkpoint_read(checkpoint_path, &checkpoint, &test_error));
}

TEST(a_wrong_argument_is_refused_and_never_crashes) {
    make_fixtures();
    const size_t faults = vary_arguments(all_calls);
    unlink(checkpoint_path);
    assert_int_equal(faults, 0);
}

/* cli/test_install.py sees that every public function has a line here. */
RUN_TESTS(CASE(a_wrong_argument_is_refused_and_never_crashes))
