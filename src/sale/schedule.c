#include "sale/schedule.h"

#include <string.h>

static Label action_of(const Move *move)
{
    static const char *const names[] = {[MOVE_ARRIVE] = "arrive",
                                        [MOVE_WAKE] = "wake",
                                        [MOVE_RETRY] = "retry",
                                        [MOVE_END_WORK] = "worked",
                                        [MOVE_EXPIRE] = "expire"};
    if (move->kind != MOVE_LAND)
        return label_printf("%s", names[move->kind]);
    if (move->role > ROLE_LOCK)
        return label_printf("lock%d", move->role + 1);
    return label_printf("%s", move->role == ROLE_LOCK    ? "lock"
                              : move->role == ROLE_STOCK ? "stock"
                                                         : "subscribe");
}

static bool look_alike(const Move *one, const Move *other)
{
    return one->kind == other->kind && one->buyer == other->buyer &&
           one->is_helper == other->is_helper &&
           (one->kind != MOVE_LAND || one->role == other->role);
}

/* Of moves that look alike, the second has "#2". */
static Label name_of(const Move *moves, int index)
{
    const Move *move = &moves[index];
    int number = 1;
    for (int i = 0; i < index; i++)
        number += look_alike(&moves[i], move);
    return label_printf("%d%s:%s%s", move->buyer, move->is_helper ? "+" : "", action_of(move).text,
                        number > 1 ? label_printf("#%d", number).text : "");
}

void schedule_append(ScheduleWriter *writer, const Move *moves, int index, Micros at)
{
    g_string_append_printf(writer->text, "%s%s", writer->text->len ? " " : "",
                           name_of(moves, index).text);
    if (at != writer->last + 1)
        g_string_append_printf(writer->text, "@%s", duration_text(at).text);
    writer->last = at;
}

static Choice follow(Chooser *chooser, const Move *moves, int count, Micros now)
{
    ScheduleReader *reader = (ScheduleReader *)chooser;
    reader->rest += strspn(reader->rest, " ");
    size_t length = strcspn(reader->rest, " ");
    if (length == 0)
        return (Choice){CHOICE_LET_GO, now};
    g_autofree char *word = g_strndup(reader->rest, length);
    reader->rest += length;

    size_t name_length = strcspn(word, "@");
    Micros at = now + 1;
    bool has_time = !word[name_length] || duration_parse(word + name_length + 1, &at, NULL);
    for (int i = 0; i < count && has_time && at >= now; i++) {
        Label name = name_of(moves, i);
        if (strlen(name.text) == name_length && strncmp(name.text, word, name_length) == 0)
            return (Choice){i, at};
    }
    world_fail(
        reader->supervisor,
        "schedule: \"%.60s\" cannot happen at %s in this sale. A schedule fits only the sale "
        "that hunt wrote it for; to run without it, give --schedule ''",
        word, duration_text(now).text);
    return (Choice){CHOICE_LET_GO, now};
}

ScheduleReader schedule_reader(Task *supervisor, const char *schedule)
{
    return (ScheduleReader){{.choose = follow}, supervisor, schedule};
}
