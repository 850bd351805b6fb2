/* Writing expressions into a model's formula. */
#pragma once

#include "expression/expression.h"
#include "model/formula.h"

typedef struct {
    ExpressionWriter writer;
    Formula formula;
    int digits; /* that constants are rounded to; 0 for all */
} ModelWriter;

/* As formula_open, which it calls. */
bool model_writer_open(ModelWriter *writer, uint32_t width, int digits);
