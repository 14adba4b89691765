/* What the page must know before it asks anything: the lessons, the knobs and the faults. */
#pragma once

#include "lab/lab.h"

cJSON *setup_to_json(const Lab *lab);
