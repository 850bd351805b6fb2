/* Profiles and tunings as text, JSON and HTML. */
#pragma once

#include "report/html.h"
#include "report/json.h"
#include "report/terminal.h"

enum { HALF = LINEAL_SPEEDUPS / 2 };

/* Which generations were measured, how often and for how long. */
Phrase describe_coverage(const lineal_profile *profile);
Phrase describe_verdict(const lineal_profile *profile);
Phrase describe_slower_variant(const lineal_phase *phase);
/* Empty past the last. */
Phrase describe_warning(const lineal_profile *profile, size_t index);

/* The number that causal.h has for an account below ACCOUNT_MIGRATE. */
static inline int causal_account(int account) {
    return account < PHASE_COUNT ? account : CAUSAL_WAIT + account - ACCOUNT_WAIT;
}

/* The mean count in one generation. */
Phrase phrase_counter(const lineal_profile *profile, int event, int worker, int account);

/* Each takes one profile for each thread count. In JSON the last is at the top, and all of them
 * are under "by_threads" if there are several. */
void print_profiles(FILE *stream, const lineal_profile *const *profiles, size_t count);
json_t *json_of_profiles(const lineal_profile *const *profiles, size_t count);
void html_of_profiles(FILE *page, const lineal_profile *const *profiles, size_t count,
                      const Provenance *provenance);

/* A section of a page. */
void html_of_profile(FILE *page, const lineal_profile *profile);

/* `after` is the profile under the tuning's settings. */
void print_tuning(FILE *stream, const lineal_tuning *tuning, const lineal_profile *after);
json_t *json_of_tuning(const lineal_tuning *tuning, const lineal_profile *after);
void html_of_tuning(FILE *page, const lineal_tuning *tuning, const lineal_profile *after,
                    const Provenance *provenance);
