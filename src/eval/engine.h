/* The population evaluator that runs and library callers share. Inside engine_run, a generation is:
 *
 *   engine_begin    one worker
 *   engine_admit    any worker, once for each program
 *   engine_score    all workers together
 */
#pragma once

#include "base/clock.h"
#include "cache/terms.h"
#include "fit/gram.h"
#include "fit/terms.h"
#include <stdatomic.h>

typedef struct Engine Engine;

/* `terms` is 0, or the registers that a readout is fitted to under `policy`. The caller
 * destroys the engine after a failure too. */
lineal_status engine_create(const lineal_table *table, const lineal_settings *settings,
                            uint32_t terms, FitPolicy policy, Engine **engine, lineal_error *error);
void engine_destroy(Engine *engine);

/* Makes room for such a population. It allocates, and forgets, only if it must grow. */
lineal_status engine_reserve(Engine *engine, uint32_t programs, uint32_t length, uint32_t registers,
                             lineal_error *error);

const lineal_settings *engine_settings(const Engine *engine); /* resolved */
const Scoring *engine_scoring(const Engine *engine);
const Columns *engine_columns(const Engine *engine, uint32_t worker);
Pool *engine_pool(const Engine *engine);

/* Under --threads auto, keeps asleep the workers that generations of so many instructions could not
 * use. */
void engine_expect(Engine *engine, uint64_t instructions);

/* Runs a job on as many workers as the engine thinks best. Generations are abandoned from
 * `deadline`, a time of monotonic_now or 0 for never, and while `*interrupted`, which may be NULL.
 */
void engine_run(Engine *engine, PoolJob *job, void *context, uint64_t deadline,
                const atomic_bool *interrupted);

/* Whether the deadline has passed or the interrupt has come; once true, it stays so through the
 * job. A client may then skip whatever it has left to do before engine_score, admissions too. */
bool engine_must_stop(const Engine *engine);

/* Whether the next generation should have another number of workers, and so a new engine_run. */
bool engine_wants_other_workers(const Engine *engine);

/* Returns where the losses will be, by slot, through the next generation. */
const double *engine_begin(Engine *engine, uint32_t count);

/* `code` is canonical, and stays as it is through the next generation. `spare` has room for
 * `length` instructions, and is the engine's through this one. `parent` is a slot of the previous
 * generation, or anything else for none. The loss is infinite until it is known. */
void engine_admit(Engine *engine, const Worker *worker, uint32_t slot,
                  const lineal_instruction *code, uint32_t length, lineal_instruction *spare,
                  int32_t parent);

/* ---- With a readout, candidates can be screened before any worker admits a program. There, and in
 * engine_admit, a parent from outside the previous generation has a number past its slots, under
 * which the engine keeps it. ---- */

/* The fit of a parent; what the caller does from here on counts as the part breed. It lasts until
 * the worker's next call, and is NULL if the generation is being abandoned. */
const Readout *engine_readout(Engine *engine, const Worker *worker, Program program,
                              uint32_t parent);
double engine_readout_loss(const Engine *engine, const Readout *readout);

/* Runs up to SCREEN_WIDTH terms, and estimates the loss if term i took register r of that program:
 * losses[r][i]. Past the last term, it is the loss with that register empty. Returns false if the
 * generation is being abandoned. */
bool engine_screen(Engine *engine, const Worker *worker, const Readout *readout,
                   const Program *terms, uint32_t count, double (*losses)[SCREEN_WIDTH]);

/* Returns false, in every worker, if the generation was abandoned. The one before it is then still
 * the previous one. */
bool engine_score(Engine *engine, Worker *worker);

const lineal_work *engine_work(Engine *engine);
const lineal_stage *engine_stage(const Engine *engine, size_t index);
void work_add(lineal_work *total, const lineal_work *part);

/* Empties the accounts after a first generation, which the stages then know by this number. */
void engine_restart_accounts(Engine *engine, uint64_t generation);
