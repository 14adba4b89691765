/* Runs sales: buyers, a lock, a store and faults, in a world, with a checker. */
#pragma once

#include "sale/plan.h"
#include "world/choice.h"
#include "world/trace.h"

/* How a sale tells of itself while it runs. The supervisor calls these; each may be NULL. */
typedef struct {
    void *context;
    void (*updated)(void *context, const Hold *hold);
    void (*released)(void *context, const Hold *hold);
    void (*injected)(void *context, const Injection *injection);
    void (*progressed)(void *context, int64_t orders, int64_t most_orders);
    Micros every; /* how often to look for news, in the sale's time; 0 for only now and then */
    TraceReader *traced;
} Observer;

/* Holds one sale at a time, and keeps its memory for the next. */
typedef struct Sale Sale;

Sale *sale_new(void);
void sale_free(Sale *sale);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sale, sale_free)

/*
 * `world` must have been made for the plan's needs, and `observer` may be NULL. There is always an
 * outcome. The error is set if the world failed or was interrupted; `limit` is no error.
 */
Outcome sale_run(Sale *sale, const Plan *plan, World *world, int64_t seed, const Observer *observer,
                 GError **error);

/* Of the last sale, whose plan must still live and have checker.wants_story. */
Story *sale_story(const Sale *sale, const Outcome *outcome);

/* Whether the last sale got as far as opening its doors. */
bool sale_began(const Sale *sale);

/* ---- Steering, in virtual time ---- */

/* Whether it matters which host a buyer is on. */
bool plan_has_host_mutexes(const Plan *plan);

/* The chooser for the sales that follow, in place of a scenario's `schedule`; or NULL. */
void sale_steer(Sale *sale, Chooser *chooser);

/*
 * For that chooser, while it is asked. Each does what its namesake in world/choice.h says. The
 * digest must be detailed unless the sale is plain. It returns whether the user's own scripts
 * depend on a clock or on chance.
 */
const Move *sale_moves(Sale *sale, int *count);
bool sale_digest(Sale *sale, Digest *digest);
