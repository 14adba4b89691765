#pragma once

#include "history/state.h"

/* Gives each of the story's holds its line on the timeline. */
void spans_add(const Checker *checker, const Closing *closing, Story *story);
