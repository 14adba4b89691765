/* Reads the folder of --update-script. */
#pragma once

#include "base/error.h"
#include "scenario/own_update.h"

OwnUpdate *own_update_load(const char *folder, GError **error);
void own_update_free(OwnUpdate *own);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnUpdate, own_update_free)
