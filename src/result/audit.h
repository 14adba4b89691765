/* What the locks in a server's traffic did. The report's story has the holds and the findings. */
#pragma once

#include "result/words.h"

typedef enum {
    AUDIT_HOLDS,
    AUDIT_OVERRUNS,
    AUDIT_FOREIGN_RELEASES,
    AUDIT_LOST_LOCKS,
    AUDIT_UNRELEASED,
    AUDIT_NO_EXPIRY,
    AUDIT_UNCERTAIN,
    AUDIT_LOST_UPDATES, /* -1 unless the stock was watched */
    AUDIT_TOTAL_COUNT,
} AuditTotal;

/* As the report spells them, and as people are told. */
extern const char *const audit_total_names[AUDIT_TOTAL_COUNT];
extern const Words audit_total_words[AUDIT_TOTAL_COUNT];

/* A capture shows no orders, so some verdicts mean less than in a sale. */
extern const char *const audit_verdict_meanings[VERDICT_COUNT];

typedef struct {
    Micros p50, p99, max; /* each NEVER if there is no time */
} Percentiles;

typedef struct {
    int64_t totals[AUDIT_TOTAL_COUNT];
    Percentiles hold, wait;
} AuditFigures;

/* A family of keys that are locks. */
typedef struct {
    char *name; /* "lock:product:*" */
    int64_t keys, renewals;
    Micros ttl;        /* the median lease; 0 if most had none */
    Micros least_left; /* of any lease at a renewal or a release; below 0 after an overrun; or
                          FOREVER */
    AuditFigures figures;
    cJSON *scenario; /* the keys of a scenario with such a lock */
} AuditedLock;

/* A family that is set with NX, and may be locks. */
typedef struct {
    char *name;
    int64_t keys;
} Candidate;

typedef struct {
    char *source; /* a file's name, or a server's */
    Micros epoch; /* the Unix time of the first command */
    int64_t commands, unreadable_lines;
    AuditFigures figures;
    GArray *locks;      /* of AuditedLock, those in most trouble first */
    GArray *candidates; /* of Candidate */
    GPtrArray *clients; /* the address of each of the story's buyers */
} Audit;

/* With empty lists. It frees all that it is given. */
Audit *audit_new(void);
void audit_free(Audit *audit);
