/*
 * A capture of only the commands on locks and stock. Every owner and other argument is replaced by
 * a stand-in, the same for the same value, so the extract audits as the whole traffic does.
 */
#pragma once

#include "traffic/capture.h"

typedef struct Extract Extract;

Extract *extract_new(Traffic *traffic, const char *const *stock_keys, GError **error);
void extract_free(Extract *extract);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Extract, extract_free)

/* A Capture's `watch`: it takes each command just before the traffic does. */
void extract_add(void *context, const TrafficCommand *command);

/* After the last command, and before traffic_finish. */
void extract_end(Extract *extract);

/* After traffic_finish, when the locks are known. Only its owner can read the file. Each of its
 * lines is also added to `again`. */
bool extract_save(Extract *extract, const char *path, Capture *again, GError **error);
