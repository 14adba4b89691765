/* Names that keep a sale's data apart from all else on a server. */
#pragma once

#include "base/text.h"

/* 20 random hex digits. */
static inline Label unique_id(void)
{
    g_autofree char *uuid = g_uuid_string_random();
    return label_printf("%.8s%s", uuid, uuid + 24);
}

/* For a PostgreSQL schema or a ZooKeeper node. */
static inline Label unique_name(void)
{
    return label_printf("flashlock_%s", unique_id().text);
}
