/* An axis of a chart: its range and its ticks. */
#pragma once

#include "base/phrase.h"

enum { MOST_TICKS = 16 };

/* A plain x axis has whole steps, and a plain y axis takes in 0. A tight one does neither. */
typedef enum { SCALE_PLAIN, SCALE_TIGHT, SCALE_BYTES, SCALE_LOG } AxisScale;

typedef struct {
    AxisScale scale;
    size_t count; /* at least two */
    double ticks[MOST_TICKS];
    int longest_label; /* characters */
} Axis;

/* Round ticks from at most `least` to at least `most`, which are finite, and above 0 for bytes and
 * for a logarithmic scale. Plain steps are at least `finest`, and there are about `steps` at most.
 */
Axis axis_over(AxisScale scale, double least, double most, double finest, int steps);

/* From 0 at the first tick to 1 at the last. */
double axis_position(const Axis *axis, double value);
Phrase axis_label(const Axis *axis, size_t tick);
