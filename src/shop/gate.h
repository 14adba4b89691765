/*
 * Keeps back what is written to a socket. libcurl sends a request straight after its TLS handshake,
 * and has no way to wait in between. So its descriptor leads to a buffer until the sale opens.
 */
#pragma once

#include <stdbool.h>

enum { FILES_OF_A_GATE = 2 };

typedef struct {
    bool is_shut;
    int descriptor;     /* the writer's */
    int socket, buffer; /* where it led before, and the far end of where it leads now */
} Gate;

/* False if there are too many open files. */
bool gate_shut(Gate *gate, int descriptor);

/* Sends what was written, and gives the descriptor its socket back. An open gate stays as it is. */
void gate_open(Gate *gate);

/* Sends nothing. For when the writer has closed its descriptor, or is about to. */
void gate_clear(Gate *gate);
