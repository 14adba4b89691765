/* Text with placeholders, such as "/buy?user={buyer}". A value stays text wherever it is put. */
#pragma once

#include "base/error.h"

typedef enum {
    SLOT_STOCK,
    SLOT_BUYER,
    SLOT_REQUEST,
    SLOT_PRODUCT,
    SLOT_QUANTITY,
    SLOT_COUNT,
} Slot;

typedef struct {
    const char *of[SLOT_COUNT];
} SlotValues;

/* What the text is part of, which decides how a value is written into it. */
typedef enum {
    SYNTAX_PLAIN,
    SYNTAX_URL,
    SYNTAX_HEADER,
    SYNTAX_JSON,
    SYNTAX_XML,
    SYNTAX_SHELL, /* a placeholder becomes a variable, so no value is on the command line */
} Syntax;

/* The values of {env:NAME}, and the Redis password. */
typedef struct Secrets Secrets;

Secrets *secrets_new(void);
void secrets_free(Secrets *secrets);
void secrets_add(Secrets *secrets, const char *value, const char *shown_as);

/* A copy of a service's text that is fit to print: short, on one line, and with no secret. */
char *secrets_quote(const Secrets *secrets, const char *text, size_t longest);

typedef struct Template Template;

/* Each {env:NAME} is filled in now, and added to `secrets`. Other braces are left as they are. */
Template *template_new(const char *text, Syntax syntax, Secrets *secrets, GError **error);
void template_free(Template *template);

/* False for NULL. */
bool template_uses(const Template *template, Slot slot);

void template_append(const Template *template, const SlotValues *values, GString *text);

/* Adds STOCK and the other variables that a command's placeholders stand for. */
GStrv slots_to_environment(const SlotValues *values, GStrv environment);
