/* `audit`: what the locks in a Redis server's traffic really did. */
#pragma once

#include "result/report.h"
#include "world/real/redis/monitor.h"

typedef struct {
    const char *const *lock_keys, *const *stock_keys; /* globs, ending in NULL; or NULL */
} AuditKeys;

/* `path` is "-" for standard input. */
Report *study_audit_file(const char *path, const AuditKeys *keys, GError **error);

/* `save` may be NULL. With it, the report's lines are those of that file. */
Report *study_audit_server(const MonitorRequest *request, const char *save, const AuditKeys *keys,
                           GError **error);
