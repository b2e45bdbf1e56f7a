/* tables.c: expands counters.def and stacks.def. */
#include "sim/stats/tables.h"

const CounterInfo COUNTERS[COUNTER_COUNT] = {
#define COUNTER(id, name, unit, logged, group, meaning)                                            \
    {name, unit, LAYOUT_##logged, group, meaning},
#include "sim/stats/counters.def"
#undef COUNTER
};

#define STACK(tag, first, last, ...)                                                               \
    static_assert(COUNT_##first < COUNT_##last, "the bins of " tag " must ascend");
#include "sim/stats/stacks.def"
#undef STACK

const StackInfo STACKS[] = {
#define STACK(tag, first, last, ...) {tag, COUNT_##first, COUNT_##last, __VA_ARGS__},
#include "sim/stats/stacks.def"
#undef STACK
};
const size_t STACK_COUNT = sizeof STACKS / sizeof STACKS[0];
