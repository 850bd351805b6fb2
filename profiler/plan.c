/* Choosing the pairs that narrow the intervals most for their time, and knowing when to stop. */
#include "study.h"

#include <math.h>
#include <stdlib.h>

/* The shares of pairs that compare the program with itself, and that go to a point at random in
 * case the fit is wrongly sure of it. */
static const double control_share = 0.03, exploring_share = 0.05;
static const double narrowest_aim = 0.005;
/* With fewer pairs the noise is too little known to stop on. */
enum { LEAST_CLEAR_PAIRS = 30 };
/* A forecast cannot foresee the kinks and stalls that will turn up, so it asks for this much more.
 */
static const double forecast_margin = 2;

double pair_cost(const causal_study *study, Point point) {
    double share = study->all_work > 0 ? causal_study_share(study, point.phase) : 0;
    double stretch = 1 / (1 - speedup_at(point.step));
    return (study->sampled ? stretch : 1) + share + (1 - share) * stretch;
}

/* Whether the phase could yet be a limit that the verdict cannot name. */
static bool in_contention(const causal_study *study, int phase) {
    const causal_profiler *profiler = study->profiler;
    int parent = causal_parent(profiler, phase);
    if (limit_within(study, parent) >= 0 ||
        (parent >= 0 && limit_within(study, causal_parent(profiler, parent)) != parent))
        return false;
    double most = causal_study_saving(study, phase, HALF_SPEED).high;
    for (int other = 0; other < profiler->phase_count; other++)
        if (causal_parent(profiler, other) == parent &&
            causal_study_saving(study, other, HALF_SPEED).low > most)
            return false;
    return true;
}

void plan_restart(causal_study *study) {
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        Fit *fit = &study->fits[phase];
        study->plan.curves[phase] = fit->excess;
        for (int step = 0; step < CAUSAL_SPEEDUPS; step++) {
            double scale = step != HALF_SPEED ? 2 : in_contention(study, phase) ? 0.5 : 1;
            double variance = pow(scale * study->aim / student(INFINITY), 2);
            fit->wanted[step] = fmax(variance - bias_variance_at(fit, step), variance / 4);
            study->plan.pairs[phase][step] = cell_at(study, phase, step)->pairs;
        }
    }
}

/* How much a pair would lower the sum of (variance / wanted)^2 over its curve, to first order. The
 * square makes the widest intervals count most. */
static double benefit(const Fit *fit, const Curve *curve, int step) {
    double sum = 0;
    for (int other = 1; other < CAUSAL_SPEEDUPS; other++) {
        double shared = curve->covariance[step][other] / fit->wanted[other];
        sum += shared * shared * curve->covariance[other][other];
    }
    return sum / (curve->covariance[step][step] + fit->noise[step]);
}

static Point best_point(const causal_study *study, const Plan *plan, PhaseSet phases,
                        int last_step) {
    Point best = {0, 0};
    double most = 0;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        for (int step = 1; set_holds(phases, phase) && step <= last_step; step++) {
            const Point point = {phase, step};
            double worth =
                benefit(&study->fits[phase], &plan->curves[phase], step) / pair_cost(study, point);
            if (worth > most) {
                most = worth;
                best = point;
            }
        }
    return best;
}

/* The fit all but ignores a lone pair, so the first at a point changes nothing. */
static void expect_pairs(const causal_study *study, Plan *plan, Point point, size_t count) {
    size_t *pairs = &plan->pairs[point.phase][point.step];
    size_t counted = *pairs == 1 ? count + 1 : count;
    *pairs += count;
    double variance = study->fits[point.phase].noise[point.step] / (double)counted;
    if (*pairs > 1 && point.step)
        curve_observe(&plan->curves[point.phase], point.step, (Observation){0, variance});
}

Point plan_next(causal_study *study, PhaseSet phases, int last_step) {
    double draw = erand48(study->random);
    Point point = {(int)(erand48(study->random) * study->profiler->phase_count),
                   1 + (int)(erand48(study->random) * last_step)};
    if (draw < control_share)
        return (Point){0, 0};
    if (draw > control_share + exploring_share || !set_holds(phases, point.phase))
        point = best_point(study, &study->plan, phases, last_step);
    expect_pairs(study, &study->plan, point, 1);
    return point;
}

/* With `pairs` in all, and baselines in proportion. */
static bool meets_aim(const causal_study *study, const Curve *curve, int phase, double pairs) {
    const Fit *fit = &study->fits[phase];
    double slope_variance = fit->slope_variance * (double)study->fitted_pairs / pairs;
    for (int step = 1; step < CAUSAL_SPEEDUPS; step++)
        if (curve->covariance[step][step] + slope_variance * pow(speedup_at(step), 2) >
            fit->wanted[step])
            return false;
    return pairs >= LEAST_CLEAR_PAIRS;
}

bool causal_study_clear(const causal_study *study) {
    if (!study || !study->fitted_pairs)
        return false;
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        if (!meets_aim(study, &study->fits[phase].excess, phase, (double)study->fitted_pairs))
            return false;
    return true;
}

void causal_study_aim(causal_study *study, double half_width) {
    if (!study)
        return;
    study->aim = fmin(fmax(half_width, narrowest_aim), 1);
    study_fit(study);
}

static bool plan_meets_aim(const causal_study *study, const Plan *plan, double pairs) {
    for (int phase = 0; phase < study->profiler->phase_count; phase++)
        if (!meets_aim(study, &plan->curves[phase], phase, pairs))
            return false;
    return true;
}

/* A sampled study seldom has time for more than its points at half speed, and twice the aim. */
static double cost_at_half_speed(const causal_study *study) {
    double cost = 0;
    for (int phase = 0; phase < study->profiler->phase_count; phase++) {
        const Fit *fit = &study->fits[phase];
        const double missing = pow(student(INFINITY) / (2 * study->aim), 2) -
                               1 / fit->excess.covariance[HALF_SPEED][HALF_SPEED];
        cost += fmax(missing, 0) * fit->noise[HALF_SPEED] *
                pair_cost(study, (Point){phase, HALF_SPEED});
    }
    return cost;
}

/* Plays the plan forward, in ever larger batches, at the pace of the pairs so far. */
double causal_study_needs(const causal_study *study) {
    enum { BATCHES_TO_DOUBLE = 100, MOST_PAIRS = 1 << 30 };
    if (!study)
        return NAN;
    if (!study->fitted_pairs)
        return study->seconds * forecast_margin * LEAST_CLEAR_PAIRS;
    if (causal_study_clear(study))
        return study->seconds;
    if (study->sampled)
        return study->seconds * (1 + cost_at_half_speed(study) / study->cost);
    Plan plan = study->plan;
    double cost = 0;
    for (size_t pairs = study->fitted_pairs;
         pairs < MOST_PAIRS && !plan_meets_aim(study, &plan, (double)pairs);) {
        size_t batch = 1 + pairs / BATCHES_TO_DOUBLE;
        Point point = best_point(study, &plan, ALL_PHASES, CAUSAL_SPEEDUPS - 1);
        expect_pairs(study, &plan, point, batch);
        cost += (double)batch * pair_cost(study, point);
        pairs += batch;
    }
    return study->seconds * (1 + cost / study->cost) * forecast_margin;
}
