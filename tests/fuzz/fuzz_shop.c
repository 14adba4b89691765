/* A shop file, its placeholders, and the same bytes as an answer of the service. */
#include "support.h"

#include "shop/answers.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return mutate_json(data, size, most, seed);
}

/* No value may break out of its line. */
static void check_one_line(const Template *template)
{
    g_autoptr(GString) text = g_string_new(NULL);
    template_append(template, &(SlotValues){{"1", "2", "3", "a\r\n\"b {buyer}", "4"}}, text);
    g_assert(!strpbrk(text->str, "\r\n"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ShopFile) file = shop_file_load(file_of(data, size), &error);
    if (!check_answer(file, &error))
        return 0;
    check_one_line(file->buy->path);
    for (guint i = 0; i < file->buy->headers->len; i++)
        check_one_line(file->buy->headers->pdata[i]);

    g_autofree char *body = g_strndup((const char *)data, size);
    answer_result(&file->ordered, 200, body);
    answer_number(body, file->stock.pointer, &(int64_t){0});
    Answers answers;
    answers_init(&answers);
    answers_add(&answers, 200, body, 1);
    answers_add(&answers, 200, body + strlen(body) / 2, 1);
    g_free(answers_sample(&answers, file->secrets));
    g_free(answers_fitting_test(&answers, 1, STATUS_LIMIT, file->secrets));
    answers_clear(&answers);
    return 0;
}
