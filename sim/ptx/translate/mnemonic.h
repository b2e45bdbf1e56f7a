/* mnemonic.h: decodes an instruction's name, such as ld.global.v2.f32. */
#pragma once

#include "sim/ptx/translate/translator.h"

/* The current statement's mnemonic; NULL on an error. */
const Mnemonic *decode_mnemonic(PtxTranslator *t);
