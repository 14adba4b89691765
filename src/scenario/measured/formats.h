/* The reader of each format, for the table in read.c. `error` is never NULL. */
#pragma once

#include "scenario/measured/table.h"

bool read_hdr(Reading *reading, GError **error);
bool read_k6_json(Reading *reading, GError **error);
bool read_monitor(Reading *reading, GError **error); /* it also finishes the table */
bool read_prometheus(Reading *reading, GError **error);

bool is_jmeter(const Table *table);
bool is_k6_csv(const Table *table);
bool is_percentiles(const Table *table);
bool read_columns(Table *table, GError **error);
bool read_jmeter(Table *table, GError **error);
bool read_k6_csv(Table *table, GError **error);
bool read_percentiles(Table *table, GError **error);
