/* What the fuzzers share. None of them opens a connection or starts a command. */
#pragma once

#include "scenario/draft.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Mostly changes one value, so that the JSON stays well formed and its reader is reached. */
size_t mutate_json(uint8_t *data, size_t size, size_t most, unsigned seed);

/* The path of a file in memory that holds these bytes, until the next call. */
const char *file_of(const void *data, size_t size);

/* A reader either succeeds, or says why the input is bad. Returns `succeeded`. */
bool check_answer(bool succeeded, GError **error);

/* Its times can be drawn, it can be planned or refused, and saved it reads back the same. */
void check_scenario(const Scenario *scenario);
