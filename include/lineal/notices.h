/* Settings that were given and cannot apply, such as "migration" with one island. They are no
 * error, but users should be told. */
#ifndef LINEAL_NOTICES_H
#define LINEAL_NOTICES_H

#include "evaluator.h"
#include "run.h"

/* Bytes that always hold all notices. */
enum { LINEAL_NOTICES_SIZE = 16384 };

/* `given` is what the run or evaluator was made from. Writes a line, with its newline, for each
 * setting there that has no effect or gave way to another value. Returns their length as snprintf
 * does, so 0 if there are none, and -1 for a NULL handle. */
LINEAL_API int lineal_run_notices(lineal_run *run, const lineal_settings *given, char *text,
                                  size_t size);
LINEAL_API int lineal_evaluator_notices(const lineal_evaluator *evaluator,
                                        const lineal_settings *given, char *text, size_t size);

#endif
