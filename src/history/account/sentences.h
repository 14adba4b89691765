#pragma once

#include "history/account/telling.h"

/* The scenes stand as just before the moment. A finish may bring its write, to be told as one. */
void tell_moment(Telling *telling, const Scenes *scenes, const Moment *moment, const Moment *write);
