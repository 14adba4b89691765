#include "base/list.h"

/* Inline, its test for NULL would make the static analyser doubt every list that is walked. */
void *list_items(const GArray *list)
{
    return list ? list->data : NULL;
}
