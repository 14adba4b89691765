/* Tries numbered sales on all cores. What a sale is depends on its number and the seed alone. */
#include "study/hunt/case.h"
#include "study/workers.h"

#include <pthread.h>

/* A volley is a guess, and then sales that are each aimed by the one before. */
enum { VOLLEY = 4 };

typedef struct {
    const Ground *ground;
    Search *search;
    int64_t from;
    Micros deadline;
    atomic_int_fast64_t next_volley;
    Progress progress;
    pthread_mutex_t ending;  /* guards the search, and what follows */
    atomic_int_fast64_t end; /* no sale from this number on is of interest */
    GError *error;
} Party;

/* Of several finds or errors the earliest counts, whichever thread met one first. */
static void end_at(Party *party, int64_t number, const Case *found, const GError *error)
{
    pthread_mutex_lock(&party->ending);
    if (number < party->end) {
        party->end = number;
        party->search->found = found != NULL;
        if (found)
            party->search->sale = *found;
        g_clear_error(&party->error);
        party->error = error ? g_error_copy(error) : NULL;
    }
    pthread_mutex_unlock(&party->ending);
}

static bool aim_by_last(Bench *bench, Case *sale, Random *random)
{
    g_autoptr(Story) story = sale_story(bench->sale, &bench->outcome);
    return aim(bench->ground, sale, story, random);
}

static void fire(Party *party, Bench *bench, int64_t first)
{
    const Ground *ground = party->ground;
    Random random =
        random_stream((uint64_t)ground->plan.scenario.seed, RANDOM_SEARCH, (uint64_t)first);
    Case sale;
    for (int64_t number = first; number < MIN(first + VOLLEY, party->end); number++) {
        if (number == first || guess_is_plain(number) || !aim_by_last(bench, &sale, &random))
            sale = guess(ground, number, &random);
        bool fails = bench_case_fails(bench, &sale);
        if (bench->error || (fails && number >= party->from)) {
            end_at(party, number, fails ? &sale : NULL, bench->error);
            return;
        }
    }
    party->progress.done += VOLLEY;
}

static void work(void *context)
{
    Party *party = context;
    g_auto(Bench) bench = bench_open(party->ground);
    for (int64_t first; (first = party->next_volley++ * VOLLEY) < party->end;) {
        if (g_get_monotonic_time() < party->deadline)
            fire(party, &bench, first);
        else
            end_at(party, MAX(first, party->from), NULL, NULL);
    }
}

bool search_on(const Ground *ground, Search *search, int64_t until, Micros deadline,
               const StudyOptions *options, GError **error)
{
    Party party = {
        .ground = ground,
        .search = search,
        .from = search->tried,
        .deadline = deadline,
        .next_volley = search->tried / VOLLEY,
        .progress = {search->tried, until},
        .ending = PTHREAD_MUTEX_INITIALIZER,
        .end = until,
    };
    search->found = false;
    if (!workers_run(MAX(options->jobs, 1), work, &party, &party.progress, &options->watcher,
                     error))
        return false;
    search->tried = party.end + search->found;
    if (party.error)
        g_propagate_error(error, party.error);
    return !party.error;
}
