/* Histories written by hand, for the tests of the checker. */
#pragma once

#include "history/checker.h"

/*
 * Adds steps like "1 granted; 1 reads 3; at 900; 1 orders 3; 1 releasing; 1 released lost". The
 * first word is a hold, and "at" sets the clock, in ms; "key" and "line" set those. See histories.c
 * for the other verbs.
 */
void checker_tell(Checker *checker, const char *steps);
