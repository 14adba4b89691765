#pragma once

#include "history/from_traffic.h"
