/* Sentences about carts, repeats and returns. Each is new, with no capital or stop. */
#pragma once

#include "history/state.h"

/* "buyer 3 holds product 1 and waits for product 2, and buyer 7 does the reverse" */
char *explain_deadlock(const Checker *checker, int32_t number);

char *explain_repeat(const Checker *checker, int32_t hold);
char *explain_double_return(const Checker *checker, int32_t hold);

/* Which return a hold's write undid; NULL if none did. */
char *explain_overwritten_return(const Checker *checker);
