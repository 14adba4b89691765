#pragma once

#include "history/state.h"

/* Adds the findings to the story, by time. Their steps are not yet set. */
void findings_add(const Checker *checker, const Closing *closing, Story *story);
