/* The user's own stock script. Only an option can give one, so a scenario file never runs code. */
#pragma once

#include "base/embedded.h"
#include "scenario/calls.h"

/* In the order of the call's placeholders. */
typedef enum {
    BUY_KEY,
    BUY_STOCK,
    BUY_BUYER,
    BUY_REQUEST,
    BUY_PRODUCT,
    BUY_QUANTITY,
    BUY_CART,
    BUY_VALUE_COUNT
} BuyValue;

typedef struct {
    char *folder, *calls_path;
    TextFile script;
    ScriptCall call;
    char *stock_key; /* that the script has built in, perhaps with {product}; or NULL */
} OwnUpdate;
