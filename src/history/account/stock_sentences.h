/* The sentence for each step that concerns the stock or an order. */
#pragma once

#include "history/account/step_text.h"

void tell_read(const Context *context);
void tell_write(const Context *context);
void tell_finish(const Context *context);
void tell_cancel(const Context *context);
void tell_return(const Context *context);
void tell_deadlock(const Context *context);
void tell_rollback(const Context *context);
