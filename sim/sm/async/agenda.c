/* agenda.c: the heap, in which an event at place i comes before those at 2i + 1 and 2i + 2. */
#include "sim/sm/async/agenda.h"

#include "sim/exec/memory/message.h"

static bool is_before(const AgendaEvent *a, const AgendaEvent *b)
{
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

void agenda_add(GArray *agenda, const AgendaEvent *event)
{
    unsigned place = agenda->len;
    AgendaEvent *events = (AgendaEvent *)(void *)g_array_set_size(agenda, place + 1)->data;
    for (; place > 0 && is_before(event, &events[(place - 1) / 2]); place = (place - 1) / 2)
        events[place] = events[(place - 1) / 2];
    events[place] = *event;
}

AgendaEvent agenda_take(GArray *agenda)
{
    AgendaEvent *events = (AgendaEvent *)(void *)agenda->data;
    unsigned count = agenda->len - 1, place = 0;
    AgendaEvent first = events[0], last = events[count];
    for (unsigned child; (child = 2 * place + 1) < count; place = child) {
        child += child + 1 < count && is_before(&events[child + 1], &events[child]);
        if (!is_before(&events[child], &last))
            break;
        events[place] = events[child];
    }
    events[place] = last;
    g_array_set_size(agenda, count);
    return first;
}

void agenda_empty(GArray *agenda)
{
    for (unsigned i = 0; i < agenda->len; i++)
        message_free(g_array_index(agenda, AgendaEvent, i).message);
    g_array_set_size(agenda, 0);
}
