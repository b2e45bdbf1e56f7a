/* counted_loop.h: recognizes an innermost loop whose turns a counter alone decides. For unroll.c.
 */
#pragma once

#include "sim/ptx/ir/match.h"

/* It goes on while `counter`, after its step, stands in the relation `test` to `bound`. */
typedef struct counted_loop {
    BasicBlock *header, *latch;
    Words counter, bound; /* variables, and values from outside: one word each, or two */
    int32_t step;
    Type type;
    Modifier test;  /* .ne, or one that the steps will make false */
    Value repeat;   /* the body's own condition for another turn */
    uint32_t turns; /* 0 unless it is known */
} CountedLoop;

bool find_counted_loop(const Routine *routine, BasicBlock *header, CountedLoop *loop);
