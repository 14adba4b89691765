/* Names that keep a sale's data apart from all else on a server. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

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

enum { SECRET_LENGTH = 32 };

/* Hex digits that nobody can guess, for a password or a token. */
static inline bool secret_make(Label *secret, GError **error)
{
    uint64_t halves[2];
    if (getentropy(halves, sizeof halves) != 0)
        return no_answer(error, "the system has no random bytes (%s)", g_strerror(errno));
    *secret = label_printf("%016" PRIx64 "%016" PRIx64, halves[0], halves[1]);
    return true;
}
