/* The caller's own operators, loss and ranks. Each is added to settings, and goes wherever they do.
 * A function and its context must outlive all that is made from those settings. */
#ifndef LINEAL_EXTEND_H
#define LINEAL_EXTEND_H

#include "settings.h"
#include <stdint.h>

/* Workers call operators and losses at the same time, with any number of rows, and with denormals
 * flushed. What a row gives must depend on that row's values alone. */

/* results[i] = f(a[i], b[i]). `b` is NULL for an operator of one operand. */
typedef void lineal_operator_function(float *results, const float *a, const float *b, size_t count,
                                      void *context);

/* losses[i] is the loss of outputs[0][i] to outputs[width - 1][i] against targets[i], a value or a
 * class number. A program whose mean loss is negative or not finite is the worst. */
typedef void lineal_loss_function(double *losses, const float *const *outputs, size_t width,
                                  const float *targets, size_t count, void *context);

/* Adds an operator of 1 or 2 operands, up to eight of each. `name` is 3 to 31 letters, by which
 * program text calls it. Runs draw it beside those of "ops". `op` is NULL, or receives the code for
 * a lineal_instruction. Fails with LINEAL_BAD_SETTING. */
LINEAL_API lineal_status lineal_settings_add_operator(lineal_settings *settings, const char *name,
                                                      int arity, lineal_operator_function *function,
                                                      void *context, uint8_t *op,
                                                      lineal_error *error);

/* Also sets "loss" to "own". A run then has no readout, and its models score by the usual loss. */
LINEAL_API void lineal_settings_set_loss(lineal_settings *settings, lineal_loss_function *function,
                                         void *context);

/* Every rank gives `size` bytes, and receives those of all ranks in order, as from MPI_Allgather.
 */
typedef void lineal_gather_function(const void *own, size_t size, void *all, void *context);

/* Makes this process rank number `rank`, from 0, of `count` that share a run's islands. All must
 * have the same table and workload, and make the same calls of lineal_run_resume,
 * lineal_run_advance and lineal_run_save. Only those call `gather`, on the caller's thread. Rank 0
 * writes the checkpoint. An interrupt or the time limit then takes effect between generations. */
LINEAL_API lineal_status lineal_settings_set_ranks(lineal_settings *settings, uint32_t rank,
                                                   uint32_t count, lineal_gather_function *gather,
                                                   void *context, lineal_error *error);

#endif
