/* The defaults of well-known lock libraries: the `like` key. */
#pragma once

#include "scenario/scenario.h"

typedef struct {
    const char *key, *value;
} PresetValue;

typedef struct {
    const char *name;
    const char *library;
    PresetValue values[7]; /* ends in a NULL key; without a ttl if the library asks for one */
    /* `renew` and `command_timeout`, as shares of the ttl; 0 leaves them to `values`. */
    double renews_after, times_out_after;
    bool takes_whole_seconds;
    /* Where the answer depends on the library's version or set-up. */
    const char *fault_notes[FAULT_KIND_COUNT];
} Preset;

extern const Preset presets[]; /* ends in a NULL name */

const Preset *preset_find(const char *name, GError **error);

/* Sets the keys of `scenario->like` that were not given, and notes where the library differs. */
void preset_apply(Scenario *scenario);

/* Adds the notes that the scenario's faults call for. It does nothing without a preset. */
void preset_note_faults(const Scenario *scenario, GPtrArray *notes);
