/* Making a run, afresh or from a checkpoint, and saving one. */
#include "search/run.h"

#include "base/error.h"

/* Bytes of bookkeeping for each program, here and in the engine, rounded up. */
enum { PROGRAM_OVERHEAD_BYTES = 256 };

/* Each worker is the first to touch its own share, which puts that on its node. */
static Population take_population(lineal_run *run, int64_t generation) {
    Region *region = &run->region;
    const uint32_t count = run->islands.count * run->islands.size, longest = run->islands.longest;
    float *penalties =
        run->representation->size ? region_take(region, ANY_NODE, count, sizeof(float)) : NULL;
    return (Population){generation,
                        count,
                        longest,
                        region_take(region, ANY_NODE, count, longest * sizeof(lineal_instruction)),
                        region_take(region, ANY_NODE, count, sizeof(uint32_t)),
                        region_take(region, ANY_NODE, count, sizeof(uint32_t)),
                        {NULL, penalties, run->search.loss_floor}};
}

static lineal_status take_memory(lineal_run *run, lineal_error *error) {
    const Language *language = &run->search.language;
    Region *region = &run->region;
    region->topology = pool_topology(run_pool(run));
    islands_open(&run->islands, run->settings, language->longest, region);
    const uint32_t islands = run->islands.count, count = islands * run->islands.size;
    size_t program_bytes = language->longest * sizeof(lineal_instruction);
    double needed = (double)count * (double)(3 * program_bytes + PROGRAM_OVERHEAD_BYTES);
    if (needed > (double)region->topology->machine.memory)
        return FAIL(error, LINEAL_NO_MEMORY,
                    "%u programs of %u instructions need %.1f GiB, and there are %.1f; lower "
                    "--population or --length",
                    count, language->longest, needed / 0x1p30,
                    (double)region->topology->machine.memory / 0x1p30);
    run->parents = take_population(run, -1);
    run->offspring = take_population(run, 0);
    run->spare = region_take(region, ANY_NODE, count, program_bytes);
    run->plans = region_take(region, ANY_NODE, count, sizeof *run->plans);
    run->shortlists =
        region_take(region, ANY_NODE, pool_size(run_pool(run)) + islands, sizeof(Shortlist));
    run->estimates = region_take(region, ANY_NODE, count, sizeof *run->estimates);
    run->cutoffs = region_take(region, ANY_NODE, islands, sizeof *run->cutoffs);
    run->elites.keys = region_take(region, ANY_NODE, count, sizeof(SortKey));
    run->elites.worst = region_take(region, ANY_NODE, islands, sizeof(SortKey));
    if (region->failed)
        return OUT_OF_MEMORY(error);
    for (uint32_t island = 0; island < islands; island++)
        run->elites.worst[island] = WORST_KEY;
    return engine_reserve(run->search.engine, count, language->longest, language->registers, error);
}

static lineal_status set_up(lineal_run *run, const lineal_table *table, lineal_settings settings,
                            const lineal_checkpoint *checkpoint, lineal_error *error) {
    if (checkpoint)
        TRY(lineal_checkpoint_settings(checkpoint, &settings, error));
    suggest_boolean(&settings, table);
    run->representation = representation_for(&settings, table);
    run->steps[PHASE_COPY].function = copy_phase;
    run->steps[PHASE_SELECT].function = select_phase;
    run->search.table = table;
    run->checkpointer = (Checkpointer){table, &run->search.language, &run->islands};
    run->progress = (lineal_progress){.generation = -1, .best_loss = INFINITY};
    TRY(parameters_resolve(&settings, table, error));
    TRY(run->representation->open(&run->search, &settings, error));
    run->settings = engine_settings(run->search.engine);
    /* Any elitism keeps at least one program, provided that another is left to vary. */
    run->elites.count = (uint32_t)round(settings.elitism * (double)settings.population);
    if (settings.elitism > 0 && !run->elites.count && settings.population > 1)
        run->elites.count = 1;
    TRY(take_memory(run, error));
    engine_expect(run->search.engine,
                  (uint64_t)run->offspring.count * (run->search.language.longest + 1));
    run->selector =
        settings.selection == SELECTION_LEXICASE ? &lexicase_selector : &tournament_selector;
    if (run->selector->open)
        TRY(run->selector->open(&run->search, run->islands.count, &run->region,
                                &run->selector_state, error));
    if (checkpoint)
        TRY(checkpoint_restore(&run->checkpointer, &run->offspring, checkpoint, error));
    if (run->offspring.lengths[0]) /* a checkpoint from before generation 0 has no programs */
        run_restore(run);
    return LINEAL_OK;
}

lineal_status lineal_run_resume(const lineal_table *table, const lineal_settings *settings,
                                const lineal_checkpoint *checkpoint, lineal_run **run,
                                lineal_error *error) {
    REQUIRE(run, error);
    *run = NULL;
    TRY(table_check_trainable(table, error));
    if (table->more_targets)
        return FAIL(error, LINEAL_BAD_DATA,
                    "a search takes one target; several are for an evaluator");
    if (table->groups)
        return FAIL(
            error, LINEAL_BAD_SETTING,
            "--by: rows in groups are for 'lineal run' and 'lineal fit', which lineal_fit_create "
            "stands for");
    *run = calloc(1, sizeof **run);
    lineal_status status =
        *run ? set_up(*run, table, settings_or_defaults(settings), checkpoint, error)
             : OUT_OF_MEMORY(error);
    return KEEP_OR_DESTROY(status, run, lineal_run_destroy);
}

lineal_status lineal_run_create(const lineal_table *table, const lineal_settings *settings,
                                lineal_run **run, lineal_error *error) {
    REQUIRE(run, error);
    return lineal_run_resume(table, settings, NULL, run, error);
}

lineal_status lineal_run_save(lineal_run *run, const char *path, const char *note,
                              lineal_error *error) {
    REQUIRE(run, error);
    REQUIRE(path, error);
    TRY(pool_check(run_pool(run), error));
    return checkpoint_write(&run->checkpointer, &run->parents, path, note, error);
}

void lineal_run_destroy(lineal_run *run) {
    if (!run)
        return;
    if (run->representation && run->representation->close)
        run->representation->close(&run->search);
    lineal_model_destroy(run->model);
    region_release(&run->region);
    engine_destroy(run->search.engine);
    free(run);
}

Engine *run_engine(lineal_run *run) {
    return run->search.engine;
}

Pool *run_pool(lineal_run *run) {
    return engine_pool(run->search.engine);
}
