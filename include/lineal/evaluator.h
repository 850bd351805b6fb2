/* Scores populations that the caller breeds, one after another, on every core. */
#ifndef LINEAL_EVALUATOR_H
#define LINEAL_EVALUATOR_H

#include "program.h"
#include "table.h"
#include "work.h"

typedef struct lineal_evaluator lineal_evaluator;

/* Starts the workers, under the LINEAL_GROUP_SCORING and LINEAL_GROUP_SPEED settings. `table` must
 * outlive the evaluator or its replacement by lineal_evaluator_set_table. Fails with
 * LINEAL_BAD_DATA if it has no rows, or a row has no target.
 *
 * A forked child may go on with an evaluator or a run, and starts its own workers for it. If the
 * fork came during a call on one, the child can only destroy it: other calls fail with
 * LINEAL_SYSTEM. */
LINEAL_API lineal_status lineal_evaluator_create(const lineal_table *table,
                                                 const lineal_settings *settings,
                                                 lineal_evaluator **evaluator, lineal_error *error);
LINEAL_API void lineal_evaluator_destroy(lineal_evaluator *evaluator);

/* Scores `count` programs: program p is instructions[offsets[p]] up to instructions[offsets[p +
 * 1]].
 *
 * `parents` is NULL, or gives for each program the index of a relative in the previous call, or -1.
 * It is a hint for speed: a wrong parent changes no result. The caller may reuse all its arrays as
 * soon as the call returns.
 *
 * Each of these is NULL or receives, for the rows in use:
 *   losses[p]                             the mean loss, or infinity if that is not finite
 *   outputs[(p * width + o) * rows + r]   output register o; width is the number of classes or
 *                                         targets
 *   errors[p * rows + r]                  the loss of one row, or infinity
 *
 * Fails with LINEAL_BAD_DATA, naming the program and instruction, before it writes anything. */
LINEAL_API lineal_status lineal_evaluate(lineal_evaluator *evaluator,
                                         const lineal_instruction *instructions,
                                         const size_t *offsets, size_t count,
                                         const int32_t *parents, double *losses, float *outputs,
                                         float *errors, lineal_error *error);

/* Writes a copy of the programs with their constants fitted by least squares to the rows in use, in
 * up to `steps` steps of Levenberg and Marquardt's method. No program gets worse by that measure.
 *
 * `fixed` is NULL, or has a flag for each operand, two for each of `instructions`, that is true
 * where a constant must stay. Of the others that reach a program's output, the last 32 are fitted.
 * With `scaled`, each program gets two more instructions, which multiply its output by the best
 * slope and add the best intercept.
 *
 * Fails as lineal_evaluate does, and with LINEAL_BAD_SETTING unless there is one numeric target. */
LINEAL_API lineal_status lineal_evaluator_fit(lineal_evaluator *evaluator,
                                              const lineal_instruction *instructions,
                                              const size_t *offsets, size_t count,
                                              const bool *fixed, size_t steps, bool scaled,
                                              lineal_programs **fitted, lineal_error *error);

/* How far behind the best a program may be on a case and still pass. Besides a number, where 0 is
 * plain lexicase, it may be the median absolute deviation of that case's errors: among the programs
 * that are left, or in the whole population. */
enum { LINEAL_EPSILON_AUTO = -1, LINEAL_EPSILON_POPULATION = -2 };

/* Picks `count` programs by lexicase selection, on the evaluator's workers. Each pick goes through
 * the cases in an order of its own and drops the programs that do not pass, and then takes one of
 * the rest at random. errors[p * cases + c] is laid out as by lineal_evaluate, but may come from
 * anywhere; NaN is the worst. Unless `sample` is 0, only so many cases are drawn for all the picks.
 * The result depends on the seed, and never on the threads. */
LINEAL_API lineal_status lineal_lexicase(lineal_evaluator *evaluator, const float *errors,
                                         size_t programs, size_t cases, double epsilon,
                                         size_t sample, uint64_t seed, uint32_t *selected,
                                         size_t count, lineal_error *error);

/* Each of the next five changes what a program scores, so it drops the traces and the memo. One
 * that fails leaves the evaluator as it was. */

/* Uses all rows of another table. Output registers return to the first ones. */
LINEAL_API lineal_status lineal_evaluator_set_table(lineal_evaluator *evaluator,
                                                    const lineal_table *table, lineal_error *error);
/* Uses these rows, counted from 0, in this order; they may repeat. NULL means all rows. */
LINEAL_API lineal_status lineal_evaluator_set_rows(lineal_evaluator *evaluator, const size_t *rows,
                                                   size_t count, lineal_error *error);
/* Takes a value of the setting "loss". */
LINEAL_API lineal_status lineal_evaluator_set_loss(lineal_evaluator *evaluator, const char *loss,
                                                   lineal_error *error);
/* Starts the first `count` registers at these finite values, and the rest at 0. */
LINEAL_API lineal_status lineal_evaluator_set_initial_registers(lineal_evaluator *evaluator,
                                                                const float *values, size_t count,
                                                                lineal_error *error);
/* Reads results from these registers: one for each target, or for each class. */
LINEAL_API lineal_status lineal_evaluator_set_output_registers(lineal_evaluator *evaluator,
                                                               const uint32_t *registers,
                                                               size_t count, lineal_error *error);

/* From now on the workers report to this profiler of causal.h, or for NULL to their own. Worker i
 * joins it as thread i during each call, the caller being 0. docs/library.md lists their phases. */
struct causal_profiler;
LINEAL_API lineal_status lineal_evaluator_set_profiler(lineal_evaluator *evaluator,
                                                       struct causal_profiler *profiler,
                                                       lineal_error *error);

LINEAL_API const lineal_work *lineal_evaluator_work(lineal_evaluator *evaluator);
/* Which configuration ran when, and why; NULL past the last stage. */
LINEAL_API const lineal_stage *lineal_evaluator_stage(const lineal_evaluator *evaluator,
                                                      size_t index);
/* The settings as resolved. The stages show where automatic ones changed later. */
LINEAL_API const lineal_settings *lineal_evaluator_settings(const lineal_evaluator *evaluator);

/* The class that outputs[0], outputs[stride], ... vote for: the largest, the first on a tie, and
 * never a NaN unless all are. It is 0 for NULL, or for more classes than there can be registers. */
LINEAL_API size_t lineal_winning_class(const float *outputs, size_t classes, size_t stride);

#endif
