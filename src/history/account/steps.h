#pragma once

#include "history/state.h"

/* Adds the steps of the story's holds, and points each of its findings at one. */
void steps_add(const Checker *checker, const Closing *closing, Story *story);
