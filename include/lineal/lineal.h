/* The whole public API. Objects are opaque handles, and the library keeps no state outside them.
 * A handle may be used from one thread at a time. Structs that the library returns by pointer
 * belong to their handle and only ever gain fields at the end.
 *
 * Given a NULL that it needs, or a count or index out of range, a function fails with a message;
 * one without a status gives NULL, 0 or -1. A forked child may go on with its parent's handles, but
 * can only destroy one that was inside a call at the fork. */
#ifndef LINEAL_H
#define LINEAL_H

#include "checkpoint.h"
#include "evaluator.h"
#include "extend.h"
#include "fit.h"
#include "machine.h"
#include "measure.h"
#include "model.h"
#include "notices.h"
#include "program.h"
#include "run.h"
#include "settings.h"
#include "status.h"
#include "table.h"
#include "trace.h"
#include "tree.h"
#include "work.h"

#endif
