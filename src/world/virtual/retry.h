/* A refused buyer's wait for its next poll. If polls would be futile, it is parked instead. */
#pragma once

#include "world/virtual/simulator.h"

/* Does what world_retry says. */
Io retry_skipping_futile_polls(Task *task, Poll *poll);
