/* A script runs as one step, so its calls are gathered, and then read as one act on each key. */
#pragma once

#include "traffic/state.h"

ScriptRun *script_run_new(void);
void script_run_free(ScriptRun *run);

/* EVAL, EVALSHA or FCALL. One that got NOSCRIPT makes no call, and so does nothing. */
void script_begin(Traffic *traffic, const TrafficCommand *command);

/* NULL if no script is running. */
const Caller *script_caller(const Traffic *traffic);

void script_call(Traffic *traffic, int db, const Operation *operation);

/* With `may_be_cut`, its last calls may be missing. */
void script_end(Traffic *traffic, bool may_be_cut);
