#pragma once

#include "result/json/codec.h"
#include "result/story.h"

/* An ItemCoder for a Step. */
void code_step(const Codec *codec, void *item);

/* A number from 0 up, such as a hold's. */
int32_t code_number(const Codec *codec, const char *key, int32_t value);

/* A figure of either sign, where null stands for the value `none`. */
int32_t code_figure(const Codec *codec, const char *key, int32_t value, int32_t none);

/* The lock's name under "key", which is left out if it is NULL. What it reads is interned. */
const char *code_key(const Codec *codec, const char *key);
