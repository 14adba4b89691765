/* Faults on the modelled servers. Each does what its namesake in driver.h says. */
#pragma once

#include "world/virtual/simulator.h"

void faults_mark_grant(Task *holder, const char *lock_key);
void faults_inject_into_node(Task *holder, int node, const Fault *fault, const char *lock_key);
