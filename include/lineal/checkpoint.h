/* Checkpoints. A resumed run ends as the uninterrupted one would, under any speed settings. */
#ifndef LINEAL_CHECKPOINT_H
#define LINEAL_CHECKPOINT_H

#include "run.h"

typedef struct lineal_checkpoint lineal_checkpoint;

/* Saves the last finished generation. It replaces the file in one step, or else leaves it as it
 * was. `note` is NULL, or UTF-8 text that the caller wants back. Fails with LINEAL_SYSTEM. */
LINEAL_API lineal_status lineal_run_save(lineal_run *run, const char *path, const char *note,
                                         lineal_error *error);

/* Fails with LINEAL_SYSTEM, or with LINEAL_BAD_DATA if the file is damaged. */
LINEAL_API lineal_status lineal_checkpoint_read(const char *path, lineal_checkpoint **checkpoint,
                                                lineal_error *error);
LINEAL_API void lineal_checkpoint_destroy(lineal_checkpoint *checkpoint);

LINEAL_API const char *lineal_checkpoint_note(const lineal_checkpoint *checkpoint);

/* Gives `settings` the checkpoint's workload, and its limits unless "generations" or "time-limit"
 * is set. Fails with LINEAL_BAD_SETTING if one that decides the result is set to something else. */
LINEAL_API lineal_status lineal_checkpoint_settings(const lineal_checkpoint *checkpoint,
                                                    lineal_settings *settings, lineal_error *error);

/* As lineal_run_create, under those settings and from the checkpoint's generation; from the start
 * if `checkpoint` is NULL. Time and work count from 0 again. Fails with LINEAL_BAD_DATA if `table`
 * is not the one that the checkpoint was made on. */
LINEAL_API lineal_status lineal_run_resume(const lineal_table *table,
                                           const lineal_settings *settings,
                                           const lineal_checkpoint *checkpoint, lineal_run **run,
                                           lineal_error *error);

#endif
