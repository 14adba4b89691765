/* What a sale in a shop came to: the checker's story of its lock, and the verdict of its books. */
#pragma once

#include "result/story.h"
#include "shop/record.h"

Story *account_story(const SaleRecord *record);
