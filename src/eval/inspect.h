/* What an experiment may ask of an engine, between generations. */
#pragma once

#include "cache/trace.h"
#include "eval/engine.h"

/* Stops the engine from adapting, and has it use the caches as `leader` would by now. An engine may
 * lead itself. Replicas so stay alike. */
void engine_follow(Engine *engine, const Engine *leader);

/* Takes what the worker has admitted in this generation off the accounts, so that it can admit the
 * same programs again. Unlike the rest, it is for the copy phase. */
void engine_retract(Engine *engine, const Worker *worker);

/* Of the last generation: how often a batch read a column of the data, and how many different
 * columns that was. False without memory. */
bool engine_column_reads(const Engine *engine, double *reads, double *columns);

/* The stamp of the snapshots that the last generation needs. */
uint64_t engine_stamp(const Engine *engine);
const Arena *engine_arena(const Engine *engine, uint32_t worker);
const Trace *engine_trace(const Engine *engine, uint32_t slot);
