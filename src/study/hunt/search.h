/*
 * Tries every schedule within a space's bounds. Each is a whole sale, replayed from its start, that
 * follows a known path and then a new step or a few. A path ends at a state that another has
 * reached with no more of the bounds used up.
 */
#pragma once

#include "study/hunt/walker.h"

typedef struct {
    int64_t most_schedules;
    Micros deadline; /* on the monotonic clock */
    int jobs;
    const Watcher *watcher; /* may be NULL */
    const Path *from;       /* only the schedules that begin so are tried; NULL for all */

    /* For tests. */
    bool keeps_repeats; /* a plain enumeration, which knows no state again */
    void (*visited)(void *context, const Visit *visit);
    void *context;
} SearchLimits;

typedef struct {
    int64_t tried;
    bool is_exhausted;     /* no schedule is left, and none failed */
    bool may_keep_time;    /* the user's script may have deadlines that the search cannot see */
    bool has_endless_sale; /* some schedule never ended, so it has no verdict */
    bool found;            /* then the rest is of the first schedule that failed */
    Verdict verdict;
    Path path;
    Transcript transcript;
} Search;

/*
 * Schedules with the fewest faults and reorderings come first, and of those the shortest. The
 * result is the same for any number of jobs.
 */
bool search_run(const SearchSpace *space, const SearchLimits *limits, Search *search,
                GError **error);

static inline bool search_is_complete(const Search *search)
{
    return search->is_exhausted && !search->may_keep_time && !search->has_endless_sale;
}

void search_clear(Search *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)
