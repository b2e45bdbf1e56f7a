/* names.h: how PTX spells opcodes, types, modifiers and spaces, without their dots. */
#pragma once

#include "sim/isa/op.h"

const char *opcode_name(Opcode opcode);
const char *type_name(Type type);
const char *modifier_name(Modifier modifier);
const char *space_name(Space space);

/* TYPE_NONE, MODIFIER_COUNT and SPACE_GENERIC if there is none of that name. */
Type type_named(const char *name);
Modifier modifier_named(const char *name);
Space space_named(const char *name);
