/* Choosing a noise model by description length. */
#include "fit/noise.h"

#include "base/number.h"
#include "exec/scalar/math.h"

/* Errors are counted by their binary exponents, down from the largest. */
enum { OCTAVES = 64, ROWS_FOR_AN_OUTLIER = 20, SORTED_TARGETS = 255 };

/* An outlier's sign and order of magnitude, and a level. */
static const double outlier_nats = 4, level_nats = 3;

/* The errors of a loose fit are mostly its own failings. Only one that leaves less than these
 * shares of the variance shows that noise grows, or that more than one row in a hundred is an
 * outlier. */
static const double most_left_for_growth = 0.5, most_left_for_outliers = 0.1;

/* A smaller error, as a share of the targets' spread, is too slight for an outlier. */
static const double least_outlier = 0.01;

/* Weights go as 1 over the square of a span, which float32 must hold. */
static const double widest_span = 1e17;

static double unit_of(const Residuals *residuals, double level, size_t row) {
    return isinf(level) ? 1 : 1 + fabs(residuals->values[row] + residuals->origin) / level;
}

static double error_of(const Residuals *residuals, double level, size_t row) {
    const Sample *sample = residuals->sample;
    return sample->roots[row] * fabs(sample->targets[row] - residuals->values[row]) /
           unit_of(residuals, level, row);
}

typedef struct {
    double rows, log_units, top; /* the last is a power of two above every error */
    double counts[OCTAVES], squares[OCTAVES];
    double moments[OCTAVES][3]; /* of the targets, by their weights */
} Octaves;

static bool count_octaves(const Residuals *residuals, double level, Octaves *octaves) {
    const Sample *sample = residuals->sample;
    double largest = 1e-150, product = 1;
    for (size_t row = 0; row < sample->rows; row++) {
        const double error = error_of(residuals, level, row);
        if (!(error < 1e150))
            return false;
        largest = MAX(largest, error);
    }
    const int top = ilogb(largest);
    *octaves = (Octaves){.top = ldexp(2, top)};
    for (size_t row = 0; row < sample->rows; row++) {
        if (sample->roots[row] == 0)
            continue;
        const double error = error_of(residuals, level, row), unit = unit_of(residuals, level, row),
                     root = sample->roots[row] / unit, target = root * sample->targets[row];
        const int octave = MIN(top - ilogb(error + 1e-300), OCTAVES - 1);
        octaves->rows++;
        octaves->counts[octave]++;
        octaves->squares[octave] += error * error;
        octaves->moments[octave][0] += root * root;
        octaves->moments[octave][1] += root * target;
        octaves->moments[octave][2] += target * target;
        if ((product *= unit) > 1e100) {
            octaves->log_units += precise_log(product);
            product = 1;
        }
    }
    octaves->log_units += precise_log(product);
    return true;
}

/* The sum of the squared deviations of the targets, from this octave down. */
static double spread_from(const Octaves *octaves, int first) {
    double moments[3] = {0};
    for (int octave = first; octave < OCTAVES; octave++)
        for (int i = 0; i < 3; i++)
            moments[i] += octaves->moments[octave][i];
    return fabs(moments[2] - moments[1] / *moments * moments[1]);
}

/* Of the errors from this octave down, as normal ones. Infinite if they leave more than that share
 * of their targets' variance, or if those above them are slight. The resolution is that of all
 * rows, so that leaving some out cannot make an exact fit more so, unless they dwarf the others. */
static double normal_nats(const Octaves *octaves, int first, double resolution, double most_left) {
    double rows = 0, squares = 0;
    for (int octave = first; octave < OCTAVES; octave++) {
        rows += octaves->counts[octave];
        squares += octaves->squares[octave];
    }
    const double spread = spread_from(octaves, first),
                 cut = ldexp(octaves->top, -first) / least_outlier;
    if (squares > most_left * spread || (first && cut * cut * rows < spread))
        return INFINITY;
    squares += fmin(resolution * resolution * spread_from(octaves, 0),
                    least_outlier * least_outlier * spread);
    return rows / 2 * precise_log(2 * M_PI * M_E * squares / rows + 1e-300);
}

/* Outliers are few, and an empty octave sets them apart from the other rows, so that a heavy tail
 * is still fitted. Each is stated by its place and by its size under Jeffreys's prior. */
static Noise noise_at(const Residuals *residuals, double level) {
    Octaves octaves;
    if (!count_octaves(residuals, level, &octaves))
        return (Noise){level, INFINITY, 0, INFINITY};
    const double most_left = isinf(level) ? INFINITY : most_left_for_growth;
    Noise best = {level, INFINITY, 0, normal_nats(&octaves, 0, residuals->resolution, most_left)};
    double count = 0, sizes = 0;
    for (int octave = 0; octave + 1 < OCTAVES; octave++) {
        const double own = octaves.counts[octave];
        if (own == 0)
            continue;
        if ((count += own) > rint(octaves.rows / ROWS_FOR_AN_OUTLIER))
            break;
        sizes += own / 2 * precise_log(octaves.squares[octave] / own);
        const double nats =
            normal_nats(&octaves, octave + 1, residuals->resolution,
                        count > ceil(octaves.rows / 100) ? most_left_for_outliers : most_left) +
            sizes + count * (outlier_nats + precise_log(octaves.rows / count));
        if (octaves.counts[octave + 1] == 0 && nats < best.nats)
            best = (Noise){level, ldexp(octaves.top, -octave - 1), (size_t)count, nats};
    }
    best.nats += octaves.log_units;
    return best;
}

/* The levels that are tried are the median magnitude of the targets, a low one, and far less. */
Noise noise_choose(const Residuals *residuals) {
    const Sample *sample = residuals->sample;
    double sorted[SORTED_TARGETS], largest = 0, rows = 0;
    size_t count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        const double magnitude = fabs(sample->targets[row] + residuals->origin);
        largest = MAX(largest, magnitude);
        rows += sample->roots[row] > 0;
        if (count < SORTED_TARGETS && sample->roots[row] > 0 && magnitude > 0 &&
            row % howmany(sample->rows, SORTED_TARGETS) == 0)
            sorted[count++] = magnitude;
    }
    qsort(sorted, count, sizeof *sorted, number_compare);
    Noise best = noise_at(residuals, INFINITY);
    for (int step = 0; count && isfinite(residuals->growth_price) && step < 3; step++) {
        const double level =
            step == 0 ? sorted[count / 2] : sorted[count / 10] / (step == 1 ? 1 : 30);
        Noise noise = noise_at(residuals, fmax(level, largest / widest_span));
        noise.nats += level_nats + residuals->growth_price * rows;
        best = noise.nats < best.nats ? noise : best;
    }
    return best;
}

bool noise_leaves_out(const Residuals *residuals, Noise noise, size_t row) {
    return noise.outliers && error_of(residuals, noise.level, row) >= noise.cut;
}

void noise_weigh(const Residuals *residuals, Noise noise, double *roots) {
    const Sample *sample = residuals->sample;
    double total = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        roots[row] = noise_leaves_out(residuals, noise, row)
                         ? 0
                         : sample->roots[row] / unit_of(residuals, noise.level, row);
        total += roots[row] * roots[row];
    }
    const double factor = sqrt(sample->total / total);
    for (size_t row = 0; row < sample->rows; row++)
        roots[row] *= factor;
}
