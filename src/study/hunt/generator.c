#include "study/hunt/generator.h"

enum {
    SMALL = CASE_TIMES,
    CROWD_EVERY = 256,   /* sales, one has as many buyers and as much stock as the scenario, */
    LARGEST_CROWD = 100, /* up to this */
    SEEDS = 1000000,
};

/* Half of the times are short, because most steps of a sale take far less than a lease. */
static Micros some_time(Micros longest, Random *random)
{
    return 1 + random_below(random, random_below(random, 2) ? longest : longest / 20);
}

static Fault some_fault(const SearchSpace *space, const Case *sale, Random *random)
{
    const Scenario *scenario = &space->plan.scenario;
    Fault fault = g_array_index(space->faults, Fault, random_below(random, space->faults->len));
    int64_t holds = MIN((sale->stock + 1) * scenario->products,
                        sale->buyers * sale->purchases * scenario->cart.most);
    fault.hold = 1 + random_below(random, 1 + random_below(random, holds));
    if (fault.kind == FAULT_REPEAT && random_below(random, 2))
        fault.length = 0;
    if (fault.length)
        fault.length = some_time(MIN(2 * space->slowest_work, LONGEST_DURATION), random);
    return fault;
}

static void choose_size(const Scenario *scenario, Case *sale, int64_t index, Random *random)
{
    bool is_crowd = index % CROWD_EVERY == 0;
    int64_t stock = is_crowd ? LARGEST_CROWD : 1 + random_below(random, SMALL);
    int64_t buyers = is_crowd ? LARGEST_CROWD : 2 + random_below(random, SMALL - 1);
    /* Each segment must be able to fill an order. */
    sale->stock = MIN(sale->stock, stock * scenario->quantity.most * scenario->segments);
    sale->buyers = MIN(sale->buyers, buyers);
    sale->purchases = MIN(sale->purchases, SMALL);
}

Case generate_case(const SearchSpace *space, int64_t index)
{
    const Scenario *scenario = &space->plan.scenario;
    Random random = random_stream((uint64_t)scenario->seed, RANDOM_SEARCH, (uint64_t)index);
    Case sale = {scenario->stock, scenario->buyers, scenario->purchases,
                 .seed = random_below(&random, SEEDS), .shape = shape_of(scenario)};
    if (!space->keeps_size)
        choose_size(scenario, &sale, index, &random);

    /* An expectation about times or crowds is about the scenario's own arrivals. */
    if (space->is_searchable && random_below(&random, 2))
        sale.arrival_count = (size_t)MIN(sale.buyers, CASE_TIMES);
    Micros longest_gap = some_time(MIN(2 * scenario->ttl, LONGEST_DURATION / CASE_TIMES), &random);
    for (size_t i = 1; i < sale.arrival_count; i++)
        sale.arrivals[i] = sale.arrivals[i - 1] + random_below(&random, longest_gap);
    if (space->hazards.slow)
        sale.work_count = 1 + (size_t)random_below(&random, MIN(sale.stock + 1, CASE_TIMES));
    for (size_t i = 0; i < sale.work_count; i++)
        sale.work[i] = some_time(space->most_work, &random);
    sale.fault_count = (size_t)random_below(&random, space->bounds.faults + 1);
    for (size_t i = 0; i < sale.fault_count; i++)
        sale.faults[i] = some_fault(space, &sale, &random);
    return sale;
}
