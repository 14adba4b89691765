/* What the service answered: which answers are orders, and what they were like. */
#pragma once

#include "shop/file.h"

/* The better known of two is the larger. */
typedef enum { RESULT_REFUSED, RESULT_UNKNOWN, RESULT_ORDERED, RESULT_COUNT } PurchaseResult;

/* `status` is 0 if no answer came. */
PurchaseResult answer_result(const OrderTest *test, int status, const char *body);

bool order_test_names_status(const OrderTest *test, int status);

/* The whole text as a whole number, or what the JSON Pointer finds in it, unless that is NULL. */
bool answer_number(const char *text, const char *pointer, int64_t *number);

enum { STATUS_LIMIT = 600 };

typedef struct {
    int64_t by_status[STATUS_LIMIT]; /* 0 is no answer */
    GArray *latencies;               /* of Micros, for those that were answered */
    GArray *samples;                 /* the first ones */
} Answers;

void answers_init(Answers *answers);
void answers_clear(Answers *answers);

/* With no answer, `body` says why. */
void answers_add(Answers *answers, int status, const char *body, Micros latency);

/* A few that differ, as in: 409 "sold out"; 500 "oops". */
char *answers_sample(const Answers *answers, const Secrets *secrets);

/* An `ordered` that is true of exactly `orders` answers below that status, not of all; or NULL. */
char *answers_fitting_test(const Answers *answers, int64_t orders, int status_limit,
                           const Secrets *secrets);
