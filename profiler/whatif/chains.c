/* From recorded stacks to the functions and lines that each was in. */
#include "chains.h"

static bool is_python(Address frame) {
    return module_of(frame) == PYTHON_MODULE;
}

/* A symbol cannot tell that its function came from a library's header. */
static Owner owner_of(const Chains *chains, const Span *span, bool under_python) {
    const char *path = chains->labels.labels.items[span->label].path;
    const bool foreign = under_python || (!is_python(span->start) && path && is_library_path(path));
    return span->owner == OWN_CODE && foreign ? LIBRARY_CODE : span->owner;
}

static void add_frame(Chains *chains, Chain *chain, Address frame, bool self, bool under_python) {
    int line = 0;
    const Hit *end;
    for (const Hit *hit = hits_at(&chains->labels, frame, &end); hit < end; hit++) {
        const Span *span = &chains->labels.spans.items[hit->span];
        const Label *label = &chains->labels.labels.items[span->label];
        bool known = self && span->depth == CALLEE_DEPTH;
        EACH_LINK (link, chains, chain)
            known |= link->label == span->label;
        if (!known)
            APPEND(chains->links, (Link){span->label, frame, owner_of(chains, span, under_python),
                                         self, false, line});
        chain->count = chains->links.count - chain->first;
        line = label->is_line ? label->line : 0;
    }
}

/* The program's own code is eligible. Where a stack has none that has a name, the libraries' is,
 * and failing that, where the sample fell. */
static void mark_eligible(const Chains *chains, const Chain *chain) {
    Owner best = C_LIBRARY_CODE;
    EACH_LINK (link, chains, chain)
        best = link->owner < best && !label_of(chains, link)->is_line ? link->owner : best;
    EACH_LINK (link, chains, chain)
        link->eligible = best < INTERPRETER_CODE ? link->owner <= best : link->self;
}

/* The last function of the C library on the way out. */
static const char *call_of(const Chains *chains, const Chain *chain) {
    const char *call = "syscall";
    EACH_LINK (link, chains, chain) {
        if (link->owner != C_LIBRARY_CODE)
            break;
        call = label_of(chains, link)->name;
    }
    return call;
}

static double seconds_of(const RecordedStack *record, bool in_progress) {
    return record->count
               ? (double)(record->nanoseconds[1] + (in_progress ? 0 : record->nanoseconds[0])) /
                     SECOND
               : 0;
}

static void add_chain(Chains *chains, const Shared *shared, const RecordedStack *record,
                      double seconds) {
    const Address *frames = shared->frames + record->first;
    const bool has_python = is_python(frames[record->count - 1]);
    Chain chain = {chains->links.count, 0, seconds, record->activity};
    for (uint32_t index = 0; index < record->count; index++) {
        const bool python = is_python(frames[index]);
        add_frame(chains, &chain, frames[index],
                  !index || (python && !is_python(frames[index - 1]) && *frames != IN_KERNEL),
                  has_python && !python);
    }
    mark_eligible(chains, &chain);
    chain.call = *record->call ? record->call : call_of(chains, &chain);
    APPEND(chains->all, chain);
}

bool chains_read(Chains *chains, const Shared *shared, bool in_progress) {
    const RecordedStack *const end = shared->stacks + MOST_STACKS;
    for (const RecordedStack *record = shared->stacks; record < end; record++)
        for (uint32_t index = 0; index < record->count; index++)
            APPEND(chains->labels.addresses, shared->frames[record->first + index]);
    APPEND(chains->labels.addresses, IN_KERNEL);
    if (chains->labels.addresses.starved || !labels_resolve(&chains->labels, shared))
        return false;
    for (const RecordedStack *record = shared->stacks; record < end; record++)
        if (seconds_of(record, in_progress) > 0)
            add_chain(chains, shared, record, seconds_of(record, in_progress));
    return !chains->all.starved && !chains->links.starved;
}

void chains_close(Chains *chains) {
    labels_close(&chains->labels);
    free(chains->all.items);
    free(chains->links.items);
}

const Link *innermost(const Chains *chains, const Chain *chain, bool line) {
    EACH_LINK (link, chains, chain)
        if (link->eligible && label_of(chains, link)->is_line == line)
            return link;
    return NULL;
}
