/*
 * The small sales with which a search begins: one for each stock, and for each way to deal carts,
 * quantities and unpaid orders to the requests. The seed makes the deal, so a find replays from it.
 */
#pragma once

#include "scenario/cart.h"

/* The keys that say what is on sale and what is asked for. */
typedef struct {
    int64_t products, segments, hosts, resends;
    CountRange cart, quantity;
    double popularity, unpaid;
} Shape;

Shape shape_of(const Scenario *scenario);
void shape_apply(const Shape *shape, Scenario *scenario);

/* Whether the seed decides what a request asks for, or whether it is paid. */
bool shape_is_dealt(const Shape *shape);

typedef struct {
    int64_t stock, seed;
    Shape shape;
} Opening;

/* The scenario's shape, cut down to what a search can try. No other opening is larger. */
Shape shape_for_search(const Scenario *scenario);

/* Adds the Openings for so many requests: at most two, if the shape is dealt. */
void openings_list(const Scenario *scenario, int64_t requests, bool hosts_matter, GArray *openings);
