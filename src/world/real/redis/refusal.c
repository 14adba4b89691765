#include "world/real/redis/refusal.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

#define DENIED "denies a command or a key", "Let this user run it on flashlock:* keys and channels"
#define REDIRECTED                                                                                 \
    "moved the sale's slot to another node of its cluster", "Run again when the cluster is stable"

/* A script wraps an error in words that differ by version, so a sign may stand anywhere. */
static const struct {
    const char *sign, *cause, *fix;
} refusals[] = {
    {"NOAUTH ", "wants a password", "Write the URL as redis://[user]:password@host"},
    {"max number of clients", "has too many clients", "Raise its maxclients, or use fewer buyers"},
    {"READONLY ", "is a read-only replica", "Name its primary instead"},
    {"MASTERDOWN ", "is a replica that has lost its primary", "Name a primary instead"},
    {"NOPERM ", DENIED},
    {"The user executing the script", DENIED},
    {"ACL failure in script", DENIED},
    {"ERR unknown command", "has disabled that command, or is too old", "Use another server"},
    {"OOM command", "is out of memory", "Free some, or raise its maxmemory"},
    {"MISCONF ", "cannot save to its disk, and so refuses writes", "See its log"},
    {"NOREPLICAS ", "has too few replicas to take writes", "See its min-replicas-to-write"},
    {"LOADING ", "is still loading its data", "Try again when it is ready"},
    {"BUSY ", "is stuck in a script", "End that with SCRIPT KILL, and look for an endless loop"},
    {"DENIED ", "is in protected mode", "Give it a password, or connect from its own machine"},
    {"MOVED ", REDIRECTED},
    {"ASK ", REDIRECTED},
    {"TRYAGAIN ", REDIRECTED},
    {"non local key", "keeps a script's key on another node of its cluster",
     "Name every key after KEYS[1], and run when the cluster is stable"},
    {"CLUSTERDOWN ", "belongs to a cluster that is down", "Try again when it is up"},
    {"DB index is out of range", "has no such database", "End the URL with a lower number"},
    {"SELECT is not allowed", "is a cluster, with one database", "Take the number off the URL"},
};

/* Not within a longer word, as ASK is in TASK. */
static bool shows(const char *text, const char *sign)
{
    const char *found = strstr(text, sign);
    return found && (found == text || !g_ascii_isalnum(found[-1]));
}

char *refusal_explain(const char *error_text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        if (shows(error_text, refusals[i].sign)) {
            g_autofree char *said = text_printable(error_text);
            return g_strdup_printf("%s (%s). %s", refusals[i].cause, g_strchomp(said),
                                   refusals[i].fix);
        }
    }
    return NULL;
}
