/* Profiles as text, JSON and HTML. */
#pragma once

#include "measure/verify.h"
#include "report/html.h"
#include "report/json.h"

/* The profile at one thread count. */
typedef struct {
    Profile profile;
    bool verified;
    Verification verifications[PHASE_COUNT];
} Finding;

typedef struct {
    char text[SENTENCE_SIZE];
} Sentence;

/* Which generations were measured, how often and for how long. */
Sentence describe_coverage(const Profile *profile);

/* The order in which reports list phases: Lineal's, then wait and other. */
enum { LISTED_PHASES = PHASE_COUNT + 2 };

static inline int listed_phase(int index) {
    return index < PHASE_COUNT ? index : CAUSAL_WAIT + index - PHASE_COUNT;
}

static inline const char *listed_phase_name(int index) {
    return index < PHASE_COUNT ? phase_names[index] : index == PHASE_COUNT ? "wait" : "other";
}

/* The mean count in one generation. */
double count_per_generation(const Profile *profile, int event, int worker, int listed);

void print_findings(FILE *stream, const Finding *findings, size_t count);

/* The last finding at the top, and all of them under "by_threads" if there are several. */
json_t *json_of_findings(const Finding *findings, size_t count);

/* A section of a page, and a whole page. */
void html_of_finding(FILE *page, const Finding *finding);
void html_of_findings(FILE *page, const Finding *findings, size_t count,
                      const Provenance *provenance);
