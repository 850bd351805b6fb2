/* What a model may do between the rows: no pole, and no value far outside the targets' range. */
#include "search/terms/contenders.h"

#include "base/error.h"
#include "base/number.h"

/* The targets' range, with a share of its width on either side. One that keeps its sign with
 * `keeps_sign` stops at 0. */
static Interval around_targets(const lineal_model *model, double share, bool keeps_sign) {
    const ColumnInfo *info = &model->columns->info[model->columns->features];
    const double margin = share * (info->most - info->least);
    const double least = keeps_sign && info->least >= 0 ? fmax(info->least - margin, 0)
                                                        : info->least - margin,
                 most = keeps_sign && info->most <= 0 ? fmin(info->most + margin, 0)
                                                      : info->most + margin;
    return (Interval){(float)number_round(least - info->offset, LIMIT_DIGITS),
                      (float)number_round(most - info->offset, LIMIT_DIGITS)};
}

static lineal_status limit_output(lineal_model *model, const Domain *domain, lineal_error *error) {
    const Interval allowed = around_targets(model, proved_widths, false),
                   limits = around_targets(model, limit_widths, true);
    const bool too_low = !domain_is_within(domain, (Interval){allowed.least, INFINITY}),
               too_high = !domain_is_within(domain, (Interval){-INFINITY, allowed.most});
    Equation limited = {calloc(model->length + 2, sizeof *limited.code), model->length,
                        model_offset(model)};
    if (!limited.code)
        return OUT_OF_MEMORY(error);
    memcpy(limited.code, model->code, model->length * sizeof *limited.code);
    for (int upper = 0; upper < 2; upper++)
        if (upper ? too_high : too_low)
            limited.code[limited.length++] =
                (lineal_instruction){upper ? LINEAL_MIN : LINEAL_MAX,
                                     0,
                                     {LINEAL_REGISTER, LINEAL_CONSTANT},
                                     {{0}, {.constant = upper ? limits.most : limits.least}}};
    const lineal_status status = model_set_equation(model, &limited, error);
    free(limited.code);
    return status;
}

/* A law holds beyond the rows, and so does a line; both are left as they are. */
lineal_status modeller_bound(const Modeller *modeller, Contender *contender, lineal_error *error) {
    lineal_candidate *candidate = &contender->member.candidate;
    const Search *search = modeller->search;
    const Problem *problem = &((const TermSearch *)search->state)->problem;
    lineal_model *model = modeller->model;
    const Domain domain = {{model->code, model->length},
                           search->table,
                           calloc(search->table->features + model->length, sizeof(Interval))};
    if (!domain.scratch)
        return OUT_OF_MEMORY(error);
    contender->is_law = !search->table->classes && model->length <= LARGEST_LAW &&
                        unexplained_share(search, contender->loss) < lawful_share;
    const bool law = contender->is_law || fits_guesses_only(search);
    contender->waves = domain_waves(&domain);
    candidate->regular =
        domain_is_within(&domain, EVERY_NUMBER) ||
        (law && domain_holds_near_rows(&domain, problem->rows,
                                       MIN(problem->scaled->rows, MOST_SAMPLE_ROWS)));
    const bool free_to_stray = law || !candidate->regular || search->table->classes ||
                               candidate->origin != LINEAL_SEARCHED;
    const lineal_status status = free_to_stray ? LINEAL_OK : limit_output(model, &domain, error);
    free(domain.scratch);
    return status;
}
