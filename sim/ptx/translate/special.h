/* special.h: PTX's special registers. */
#pragma once

#include "sim/ptx/translate/translator.h"

/* The value of a special register, such as %tid.x. It is an error if `expr` names none. */
/* Reads the element that the name's suffix picks, or without a suffix, this one. */
Words read_special(PtxTranslator *t, const Expr *expr, unsigned element);

/* 4 for a vector such as %tid, whose last element is always 0; else 1. */
unsigned special_elements(const char *name);
