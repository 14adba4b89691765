#pragma once

#include "history/account/step_text.h"

/* The snapshots are from just before the moment. A finish may bring its write along. */
void tell_moment(StepText *step_text, const Snapshots *snapshots, const Moment *moment,
                 const Moment *write);
