/* Lexicase selection (Helmuth, Spector and Matheson) and its tolerant form, epsilon-lexicase (La
 * Cava, Spector and Danai), over a matrix of errors. */
#pragma once

#include "base/random.h"
#include "pool/pool.h"
#include "pool/region.h"

typedef struct Lexicase Lexicase;

/* For `groups` populations of `programs` each, which compete apart. `epsilon` is as
 * lineal_lexicase takes it. NULL if region->failed. */
Lexicase *lexicase_open(uint32_t groups, uint32_t programs, uint32_t cases, double epsilon,
                        Pool *pool, Region *region);

/* Draws `count` of the numbers below `all`, in ascending order. */
void draw_cases(Random random, size_t all, uint32_t count, uint32_t *drawn);

/* All workers call it together. Program p has its errors at errors[p * stride], where `drawn` is
 * NULL or says which of them are the cases. */
void lexicase_prepare(Lexicase *lexicase, Worker *worker, const float *errors, size_t stride,
                      const uint32_t *drawn);

/* A program of the group, counted from its first. */
uint32_t lexicase_pick(const Lexicase *lexicase, uint32_t worker, uint32_t group, Random *random);
