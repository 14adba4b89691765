/* The buyers of a shop: HTTP clients, all on one thread, dealt across its instances. */
#pragma once

#include "scenario/scenario.h"
#include "shop/books.h"
#include "shop/service.h"

typedef struct HttpCrowd HttpCrowd;

/* Connects those who come at once, and sends nothing. Each answer goes into `books` and `answers`.
 */
HttpCrowd *http_crowd_new(const ShopFile *file, const Service *service, const Scenario *scenario,
                          ShopBooks *books, Answers *answers);

/* Requests that are still under way count as unknown. */
void http_crowd_free(HttpCrowd *crowd);

/* Sends the requests that are due, and takes in answers. The first call opens the sale. */
void http_crowd_advance(HttpCrowd *crowd, Micros longest_wait);

/* A buyer with no order tries once more, if possible at another instance. False if none can. */
bool http_crowd_recall(HttpCrowd *crowd, int instance_to_avoid);

bool http_crowd_is_done(const HttpCrowd *crowd);
int64_t http_crowd_answered(const HttpCrowd *crowd);
int http_crowd_waiting(const HttpCrowd *crowd);
int http_crowd_waiting_on(const HttpCrowd *crowd, int instance);

/* What {product} stands for. Products count from 0 here. The text may be in `room`. */
const char *product_text(const Scenario *scenario, int product, Label *room);
