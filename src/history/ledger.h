#pragma once

#include "history/checker.h"
