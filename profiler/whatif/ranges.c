/* Telling the sampler which addresses belong to which rows. */
#include "rows.h"

typedef struct {
    Address address;
    int row, change;
} Edge;

typedef LIST_OF(Edge) Edges;

static void add_edges(Edges *edges, int row, Address start, Address end) {
    APPEND(*edges, (Edge){start, row, 1});
    APPEND(*edges, (Edge){end, row, -1});
}

/* A wait's row has only the calls that lead to it, since its function may call others that wait.
 * A page, though, may be waited for anywhere in the function. */
static void find_edges(const Rows *rows, int number, Edges *edges) {
    const Chains *chains = &rows->chains;
    const Row *row = &rows->all[number];
    bool whole = row->kind != WAIT_ROW;
    EACH_ITEM (chain, chains->all) {
        const Link *link =
            whole || chain->activity == WORK ? NULL : innermost(chains, chain, false);
        if (link && link->label == row->label) {
            add_edges(edges, number, link->frame, link->frame + 1);
            whole = link->self && module_of(link->frame) != PYTHON_MODULE;
        }
    }
    EACH_ITEM (span, chains->labels.spans)
        if (whole && span->label == row->label)
            add_edges(edges, number, span->start, span->end);
}

static int by_address(const void *a, const void *b) {
    return ORDER(((const Edge *)a)->address, ((const Edge *)b)->address);
}

bool ranges_publish(const Rows *rows, Shared *shared) {
    Edges edges = {0};
    for (int row = 0; row < rows->count; row++) {
        find_edges(rows, row, &edges);
        shared->wait_rows |= rows->all[row].kind == WAIT_ROW ? set_of(row) : 0;
    }
    SORT(edges, by_address);
    int depths[MOST_ROWS] = {0};
    RowSet open = 0;
    uint32_t count = 0;
    for (size_t index = 0; index + 1 < edges.count && count < MOST_RANGES; index++) {
        const Edge *edge = &edges.items[index];
        depths[edge->row] += edge->change;
        open = depths[edge->row] > 0 ? open | set_of(edge->row) : open & ~set_of(edge->row);
        Range *last = count ? &shared->ranges[count - 1] : NULL;
        if (!open || edge[1].address == edge->address)
            continue;
        if (last && last->end == edge->address && last->rows == open)
            last->end = edge[1].address;
        else
            shared->ranges[count++] = (Range){edge->address, edge[1].address, open};
    }
    free(edges.items);
    shared->range_count = count;
    return !edges.starved && count < MOST_RANGES;
}
