/* A fiber's calls to the modelled servers. Each does what its namesake in driver.h says. */
#pragma once

#include "world/virtual/simulator.h"

void client_connect(Task *task, int role);
void client_disconnect(Task *task, int role);
void client_send(Task *task, int role, const Command *command);
const Reply *client_receive(Task *task, int role, const Command *command);
const Reply *client_await_message(Task *task, Micros deadline);
