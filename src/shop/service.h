/* The user's service: its instances, which we start, stop and start again; or its one address. */
#pragma once

#include "shop/file.h"

typedef struct Service Service;

/* Where a process finds the private Redis. It is all zeros if there is none. */
typedef struct {
    int port;
    const char *password;
} RedisAccess;

/* Starts nothing. `access` has one for each instance, and a last one for commands. */
Service *service_new(const ShopFile *file, const RedisAccess *access);

/* Kills every instance, with all that it started. */
void service_free(Service *service);

/* Starts those that are not running, one after another, and waits until they accept. */
bool service_start(Service *service, GError **error);
void service_stop(Service *service);

/* During a sale: starts again any instance that has ended, and does not wait for it. */
bool service_tend(Service *service, GPtrArray *notes, GError **error);

/* NULL while that instance is down. */
const char *service_address(const Service *service, int instance);

/* To the instance and all that it started. During a sale, any thread may call it. */
void service_signal(Service *service, int instance, int signal);

/* Adds the end of the service's output, if it has any, to the error. */
void service_add_output(const Service *service, GError **error);

/* Runs a command in the shop file's folder. Gives its output; or NULL, if it fails. */
char *service_run(const Service *service, const Template *command, const SlotValues *values,
                  Micros longest, GError **error);
