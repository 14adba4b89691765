#include "study/tune/risk.h"

#include "scenario/tail.h"

#include <math.h>

/* How much of a lease a fault can use up. A partition delays the release; both delay renewals. */
static Micros time_lost_to(const RiskModel *model, const Fault *fault)
{
    bool takes_time = fault->kind == FAULT_PAUSE || fault->kind == FAULT_CLOCK_JUMP ||
                      fault->kind == FAULT_LATE_REPLY || fault->kind == FAULT_PARTITION ||
                      (fault->kind == FAULT_DISCONNECT && model->renews);
    return takes_time && (fault->hold || fault->chance > 0) ? fault->length : 0;
}

/* The chance that some hold of a sale is struck by both. */
static double chance_of_meeting(const RiskModel *model, const Fault *one, const Fault *other)
{
    if (one->hold && other->hold)
        return one->hold == other->hold;
    if (one->hold || other->hold)
        return one->hold ? other->chance : one->chance;
    return model->holds * one->chance * other->chance;
}

/* Pauses add up where they strike the same hold, unless that is far rarer than the risk. */
static Micros longest_pause(const RiskModel *model, double risk)
{
    const Scenario *scenario = model->scenario;
    Micros longest = 0;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        Micros total = time_lost_to(model, fault);
        for (size_t j = 0; total > 0 && j < scenario->fault_count; j++)
            if (j != i && chance_of_meeting(model, fault, &scenario->faults[j]) > risk / 100)
                total += time_lost_to(model, &scenario->faults[j]);
        longest = MAX(longest, total);
    }
    return longest;
}

static void find_moments(RiskModel *model)
{
    enum { SLICES = 100 };
    const Scenario *scenario = model->scenario;
    for (int i = 0; i < SLICES; i++) {
        Micros time = distribution_time_at_tail(&scenario->work, (i + 0.5) / SLICES);
        double work = (double)MIN(time, MIN(scenario->timeout, LONGEST_DURATION));
        model->mean_work += work / SLICES;
        model->mean_square_work += work * work / SLICES;
    }
}

void risk_model_complete(RiskModel *model, double risk, Micros least_pause)
{
    const Scenario *scenario = model->scenario;
    model->pause = MAX(longest_pause(model, risk), least_pause);
    if (scenario_has_fault(scenario, FAULT_SLOWDOWN))
        find_moments(model);
    if (scenario->work.kind != DISTRIBUTION_LIST)
        return;
    /* Faults and buyers who give up change how far down the list a sale gets. */
    bool is_certain = scenario->fault_count == 0 && model->holds == floor(model->holds);
    for (size_t i = 0; i < scenario->work.count && (!is_certain || (double)i < model->holds); i++)
        model->longest_listed = MAX(model->longest_listed, scenario->work.times[i]);
}

typedef double (*Tail)(const RiskModel *model, Micros work);

static double plain_tail(const RiskModel *model, Micros work)
{
    if (model->scenario->work.kind == DISTRIBUTION_LIST)
        return model->longest_listed > work;
    return distribution_tail(&model->scenario->work, work);
}

/* Byar's approximation to the Poisson bound, which gives the rule of three when none are above. */
static double most_share(int64_t hits, int64_t count)
{
    double next = (double)hits + 1;
    double most = next * pow(1 - 1 / (9 * next) + 1.645 / (3 * sqrt(next)), 3);
    return MIN(MAX(most, 3) / (double)count, 1);
}

static double upper_tail(const RiskModel *model, Micros work)
{
    const Measured *measured = model->scenario->work.measured;
    if (!measured)
        return plain_tail(model, work);
    if (measured->is_count_unknown)
        return 1;
    return most_share(measured_above(measured, work), measured->count);
}

static double lower_tail(const RiskModel *model, Micros work)
{
    const Measured *measured = model->scenario->work.measured;
    if (!measured || !measured->rounded_up)
        return plain_tail(model, work);
    for (size_t i = 0; i < measured->point_count; i++)
        if (measured->times[i] >= work)
            return plain_tail(model, measured->times[i]);
    return 0;
}

/* The logarithm of the chance that so many holds, slowed so many times, all finish in time. */
static double log_all_fit(const RiskModel *model, Tail tail, Micros time, double holds,
                          double times)
{
    return holds * log1p(-tail(model, (Micros)((double)time / times)));
}

/* An upper bound on the mean number of holds that start during a slowdown (Lorden's inequality). */
static double holds_slowed(const RiskModel *model, const Fault *slowdown)
{
    double mean = MAX(model->mean_work, 1);
    double slowed = fmin(mean * slowdown->times, (double)model->scenario->timeout);
    double count = (double)slowdown->length / slowed + model->mean_square_work / (mean * mean);
    return CLAMP(count, 1, model->holds);
}

static double risk_of_work(const RiskModel *model, Tail tail, Micros time)
{
    const Scenario *scenario = model->scenario;
    if (time < 0 || time >= scenario->timeout)
        return time < 0;
    time = (Micros)((double)time / MAX(model->work_factor, 1));
    double log_safe = log_all_fit(model, tail, time, model->holds, 1), slowest = 1;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        if (fault->kind != FAULT_SLOWDOWN || fault->times <= 1)
            continue;
        double one = log_all_fit(model, tail, time, holds_slowed(model, fault), fault->times);
        log_safe += fault->hold ? one : model->holds * log1p(fault->chance * expm1(one));
        slowest = MAX(slowest, fault->times);
    }
    /* However slowdowns overlap, they cannot slow more than every hold. */
    return 0 - expm1(fmax(log_safe, log_all_fit(model, tail, time, model->holds, slowest)));
}

static double risk_by(const RiskModel *model, Tail tail, Micros ttl)
{
    if (!model->renews)
        return risk_of_work(model, tail, risk_time_for_work(model, ttl));
    /* At worst the pause comes just before a renewal, and a network fault also blocks the next. */
    double period = (double)model->renew_period + model->renew_share * (double)ttl;
    bool has_outage = scenario_has_fault(model->scenario, FAULT_PARTITION) ||
                      scenario_has_fault(model->scenario, FAULT_DISCONNECT);
    int periods = has_outage ? 2 : 1;
    return (double)risk_time_for_work(model, ttl) < periods * period;
}

/* How many sales with carts had a hold that may be too long for this TTL, or that surely is. */
static int64_t sales_too_long(const RiskModel *model, Micros ttl, bool surely)
{
    const Spread *longest = &model->cart_sales->spreads[TIMING_HOLD_MAX];
    double time = (double)(surely ? ttl - model->pause : risk_time_for_work(model, ttl)) /
                  MAX(model->work_factor, 1);
    int64_t sales = 0;
    list_each(const Bin, bin, longest->bins)
        if ((double)(surely ? bin->from : MIN(bin->to, longest->max)) > time)
            sales += bin->sales;
    return sales;
}

double risk_at(const RiskModel *model, Micros ttl)
{
    if (model->cart_sales)
        return (double)sales_too_long(model, ttl, false) / (double)model->cart_sales->runs;
    return risk_by(model, plain_tail, ttl);
}

double risk_upper_bound(const RiskModel *model, Micros ttl)
{
    if (model->cart_sales)
        return model->unseen_risk +
               most_share(sales_too_long(model, ttl, false), model->cart_sales->runs);
    return risk_by(model, upper_tail, ttl);
}

double risk_upper_bound_beyond_times(const RiskModel *model)
{
    Micros last = tail_last_known(model->scenario->work.measured);
    return MIN(model->holds * upper_tail(model, last), 1);
}

double risk_lower_bound(const RiskModel *model, Micros ttl)
{
    if (!model->cart_sales)
        return risk_by(model, lower_tail, ttl);
    double range[2];
    share_interval(sales_too_long(model, ttl, true), model->cart_sales->runs, range);
    return range[0];
}

double risk_least_known(const RiskModel *model)
{
    const Measured *measured = model->scenario->work.measured;
    if (model->cart_sales)
        return MIN(3 / (double)model->cart_sales->runs, 1);
    if (!measured || model->renews)
        return 0;
    return MIN(3 * model->holds / (double)MAX(measured_sample_size(measured), 1), 1);
}

bool risk_is_open(const RiskModel *model, Micros ttl)
{
    const Measured *measured = model->scenario->work.measured;
    Micros work = risk_time_for_work(model, ttl);
    return measured && !model->renews && !model->cart_sales &&
           (double)work / MAX(model->work_factor, 1) > (double)tail_last_known(measured) &&
           measured_above(measured, work) > 0;
}

Micros round_ttl_up(Micros ttl)
{
    static const int tenths[] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    for (Micros scale = MILLISECOND / 10;; scale *= 10)
        for (size_t i = 0; i < G_N_ELEMENTS(tenths); i++)
            if (tenths[i] * scale >= ttl && tenths[i] * scale % MILLISECOND == 0)
                return MIN(tenths[i] * scale, LONGEST_DURATION);
}

typedef struct {
    const RiskModel *model;
    double (*measure)(const RiskModel *, Micros);
    double risk;
} Question;

static bool meets_risk(const void *context, Micros ttl)
{
    const Question *question = context;
    return question->measure(question->model, ttl) <= question->risk * (1 + 1e-12);
}

Micros risk_shortest_ttl(const RiskModel *model, double (*measure)(const RiskModel *, Micros),
                         double risk)
{
    Micros ttl = least_time_that(meets_risk, &(Question){model, measure, risk}, LONGEST_DURATION);
    return ttl == FOREVER ? ttl : (MAX(ttl, 1) + MILLISECOND - 1) / MILLISECOND * MILLISECOND;
}

/* By Chernoff's bound, which holds for the smallest counts too. */
bool risk_is_disproved(double risk, int64_t hits, int64_t trials)
{
    double share = (double)hits / (double)trials;
    if (share <= risk)
        return false;
    double divergence = share * log(share / risk);
    if (share < 1)
        divergence += (1 - share) * log((1 - share) / (1 - risk));
    return (double)trials * divergence > log(1e6);
}
