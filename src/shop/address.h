/* The address of a service, as libcurl reads it. */
#pragma once

#include "base/duration.h"

#define IF_REMOTE                                                                                  \
    "The sale resets the stock and places orders, so if it is a test system, add --allow-remote"

/* A new http or https URL with no / at its end; or NULL if the text is not one. */
char *address_normalise(const char *text);

/* These two go by the text alone, and look nothing up. A URL that cannot be read is remote. */
bool host_is_loopback(const char *host);
bool address_is_loopback(const char *url);

bool addresses_share_host(const char *first, const char *second);

/* A socket that is connected to the URL's host, and does not block; or -1 after that long. */
int address_connect(const char *url, Micros longest);
