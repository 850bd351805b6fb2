/* Recording what each thread does when. */
#include "profiler.h"

#include <stdlib.h>

bool causal_record(causal_profiler *profiler, size_t spans) {
    if (!profiler)
        return false;
    profiler->recording = false;
    if (!spans)
        return true;
    causal_span *all = calloc(spans, profiler->thread_count * sizeof *all);
    if (!all)
        return false;
    free(profiler->spans);
    profiler->spans = all;
    for (int index = 0; index < profiler->thread_count; index++) {
        profiler->threads[index].spans = all + index * spans;
        profiler->threads[index].span_count = 0;
    }
    profiler->span_capacity = spans;
    profiler->recording = true;
    return true;
}

void timeline_add(causal_thread *thread, causal_span span) {
    causal_span *end = thread->spans + thread->span_count;
    if (thread->span_count && end[-1].phase == span.phase && end[-1].end == span.start)
        end[-1].end = span.end;
    else if (thread->span_count < thread->profiler->span_capacity)
        thread->spans[thread->span_count++] = span;
}

const causal_span *causal_timeline(const causal_profiler *profiler, int thread, size_t *count) {
    bool known = profiler && count && thread >= 0 && thread < profiler->thread_count;
    if (count)
        *count = known ? profiler->threads[thread].span_count : 0;
    return known ? profiler->threads[thread].spans : NULL;
}
