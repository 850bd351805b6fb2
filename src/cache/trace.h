/* Stored execution traces. A program's trace is a chain of snapshots, latest first. An offspring
 * shares the part of its parent's chain that precedes its first change, resumes from there, and
 * adds snapshots of its own. */
#pragma once

#include "cache/arena.h"

/* A program saves at most this many columns, which bounds the buffer for its traced code. */
enum { MOST_SAVES = 1 << 16 };

typedef struct {
    uint32_t points; /* cache points in a program */
    uint32_t registers;
    bool skip_introns;
    RegisterSet outputs;
    size_t stride; /* floats in a column */
    uint64_t generation;
} TraceRules;

typedef struct {
    Snapshot *last;
    Snapshot *resume; /* in the chain, or NULL; later snapshots are this program's to fill */
} Trace;

typedef struct {
    lineal_instruction *code;
    uint32_t length;          /* all of it */
    uint32_t restores, saves; /* how much of that moves columns */
} TracedCode;

/* The position of point 1, 2, ... of `points`: evenly spaced, but never just after an `if`. */
uint32_t cache_point(const lineal_instruction *code, uint32_t length, uint32_t points,
                     uint32_t point);

/* The number of points that saves most, d - 1 for d = sqrt(i / (2 k r)), where k is the cost of
 * copying a register in instructions. */
uint32_t best_cache_points(double instructions, double registers, double copy_cost);

/* The part of a parent's trace that holds for an offspring, kept for this generation. */
Trace trace_inherit(const Trace *parent, uint32_t first_changed, uint64_t generation);

/* Picks where to resume, and takes snapshots for the cache points after that while the arena has
 * any. `scratch` has room for `length` instructions. */
void trace_plan(Trace *trace, const TraceRules *rules, const lineal_instruction *code,
                uint32_t length, Arena *arena, lineal_instruction *scratch, lineal_work *work);

/* Writes what is left to run, with its restores and saves, so that it ends at `end`. It may use
 * length + registers + MOST_SAVES places. */
TracedCode trace_write(const Trace *trace, const TraceRules *rules, const lineal_instruction *code,
                       uint32_t length, lineal_instruction *end);
