/* special.h: PTX's special registers. */
#pragma once

#include "sim/ptx/translate/translator.h"

/* The value of a special register, such as %tid.x. It is an error if `expr` names none. */
Words read_special(PtxTranslator *t, const Expr *expr);
