/* Whether a file's numbers have decimal points or decimal commas. One mark serves the whole file.
 * A number such as 1.234 is ambiguous, since the mark may also group its thousands. */
#pragma once

#include "data/records.h"
#include "data/unicode.h"

typedef struct {
    size_t whole, whole_digits;         /* numbers other than 0 without a mark, and their digits */
    size_t ambiguous, ambiguous_digits; /* the digits are those before the mark */
    bool has_hundreds;                  /* a whole number has three digits */
    bool has_last_zero;                 /* as 1.440 has */
    char mark;                          /* in the first ambiguous number */
    Excerpt first;
    size_t first_line;
} ColumnMarks;

/* Start from zero, with the first two fields set. The caller frees `columns`. */
typedef struct {
    ColumnMarks *columns;
    bool semicolons;       /* between the cells, as where the comma is the decimal mark */
    size_t points, commas; /* numbers that can be read with only that decimal mark */
    size_t ambiguous_points, ambiguous_commas;
} Marks;

void marks_add(Marks *marks, const Record *record, size_t column);

static inline bool marks_are_settled(const Marks *marks) {
    return marks->points || marks->commas;
}

char marks_likeliest(const Marks *marks);

/* Fails if the likeliest mark is too uncertain for this column. The message starts with a line
 * number. */
lineal_status marks_check(const Marks *marks, size_t column, lineal_error *error);
