/*
 * Undoes the changes that db.c has written down, so that a server can go back as a failover does.
 * Nothing that a change removed is freed while it is in the journal, so its pointers stay valid.
 */
#pragma once

#include "world/virtual/redis/db.h"

/* Undoes every change from that version on. */
void journal_roll_back(Db *db, uint64_t version);

/* Frees what the changes before that version have removed. They can no longer be undone. */
void journal_forget_before(Db *db, uint64_t version);

/* The version before the last command that set this key's value; the present one if none did. */
uint64_t journal_version_before_write(const Db *db, Word key_name);
