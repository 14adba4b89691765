/* A request that is sent twice: by a customer who has no answer in time, or by a fault. */
#pragma once

#include "sale/state.h"

/* The customer sends the request again at the time-out, unless the answer comes first. */
FollowUpTicket repeats_plan_resend(Buyer *buyer, int resends);

/* The request has ended. Calls its resend off, and notes which hazards it has put to the test. */
void repeats_finish(Buyer *buyer, FollowUpTicket resend);
