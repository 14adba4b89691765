/* Puts what the checker found into words. Each returns a new sentence, with no capital or stop. */
#pragma once

#include "history/ownership.h"

#define MS(duration) duration_words(duration).text

/* Why this hold no longer had its lock, and who was let in. */
char *explain_lapse(const Checker *checker, int32_t hold);

/* Why this hold began while another was at work. */
char *explain_overlap(const Checker *checker, int32_t hold);

/* Of the first key whose stock has drifted. */
const KeyState *first_drifted_key(const Checker *checker); /* there must be one */
char *explain_drift(const Checker *checker);

char *explain_stuck(const Checker *checker, int32_t number);

/* Whether buyers waited for a lock that was left behind, and not taken from its holder. */
bool explain_has_stall(const Checker *checker);
char *explain_stall(const Checker *checker);

/* "hold 3 crashed at 700 ms" */
char *explain_leaving(const Checker *checker, int32_t hold);

/* The cause of the verdict, as whole sentences. */
char *explain_verdict(const Checker *checker, const Closing *closing, const Outcome *outcome);

/* The longest fault of this kind that struck the hold, or NULL. */
const Detail *fault_on(const Checker *checker, int32_t hold, FaultKind kind);

const Hold *first_hold(const Checker *checker, bool (*test)(const Hold *));
bool crashed_mid_update(const Hold *hold);

/* The highest item that this duplicate shares with the hold that sold it first. */
int32_t first_item_of_both(const Checker *checker, const Hold *duplicate);

/* "item 3"; or, since stock below 1 is no item, "an item that does not exist". */
Label item_words(int32_t item);
