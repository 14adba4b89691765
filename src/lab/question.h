/*
 * What the page asks about, as JSON. Every member may be left out:
 *
 *     {"lesson": "fencing", "keys": {"ttl": "2s"}, "faults": ["kind=crash,hold=1"],
 *      "hazards": "slow,pause", "moves": [0, 0, 2]}
 */
#pragma once

#include "lab/lab.h"
#include "scenario/value.h"

enum { MOST_MOVES = 200 };

/* A scenario key that a question may set. */
typedef struct {
    const char *key;
    int64_t most; /* of a count, where the lab allows less than the key does */
} Knob;

extern const Knob knobs[]; /* ends in a NULL key */

typedef struct {
    Draft *draft;
    char *hazards; /* that a game may use, as --hazards lists them */
    int moves[MOST_MOVES];
    size_t move_count;
} Question;

/* Clear it whether or not this succeeds. */
bool question_read(Question *question, const Lab *lab, const char *text, GError **error);
void question_clear(Question *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

/* Its scenario, with seed 1 unless it has a seed, and with no `expect`. */
Scenario *question_scenario(const Question *question, GError **error);

/* {"error": message, "field": the knob that it is about, if there is one} */
cJSON *refusal_to_json(const char *message);
