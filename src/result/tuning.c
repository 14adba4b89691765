#include "result/tuning.h"

#include <math.h>

Tuning *tuning_new(double risk)
{
    Tuning *tuning = g_new0(Tuning, 1);
    tuning->risk = risk;
    tuning->ttl = tuning->supported_ttl = tuning->sales_ttl = NEVER;
    tuning->work_p50 = tuning->work_p99 = tuning->work_max = NEVER;
    tuning->supported_risk = tuning->confirmed_risk = NAN;
    for (int mark = 0; mark < TTL_MARK_COUNT; mark++)
        tuning->marks[mark] = NEVER;
    tuning->explanation = g_ptr_array_new_with_free_func(g_free);
    tuning->curve = list_new(sizeof(CurvePoint), NULL);
    tuning->histogram = list_new(sizeof(WorkBin), NULL);
    tuning->sales_at_ttl = list_new(sizeof(SaleAtTtl), NULL);
    return tuning;
}

void tuning_free(Tuning *tuning)
{
    if (!tuning)
        return;
    g_free(tuning->headline);
    g_ptr_array_unref(tuning->explanation);
    list_free(tuning->curve);
    list_free(tuning->histogram);
    list_free(tuning->sales_at_ttl);
    g_free(tuning);
}

const CurvePoint *tuning_point_at(const Tuning *tuning, Micros ttl)
{
    list_each(CurvePoint, point, tuning->curve)
        if (point->ttl == ttl)
            return point;
    return NULL;
}
