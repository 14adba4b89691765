#pragma once

#include "base/list.h"
