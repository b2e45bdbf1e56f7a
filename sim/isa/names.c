/* names.c: the names from opcodes.def, types.def and modifiers.def, as arrays. */
#include "sim/isa/names.h"

#include <glib.h>
#include <string.h>

static const char *const opcodes[] = {
#define OPCODE(id, name, ...) [OP_##id] = (name),
#include "sim/isa/opcodes.def"
#undef OPCODE
};

static const char *const types[] = {
    [TYPE_NONE] = "",
#define TYPE(id, text, ...) [TYPE_##id] = (text),
#include "sim/isa/types.def"
#undef TYPE
};

static const char *const modifiers[] = {
#define MODIFIER(id, text) [MOD_##id] = (text),
#include "sim/isa/modifiers.def"
#undef MODIFIER
};

static const char *const spaces[] = {
    [SPACE_GENERIC] = "",    [SPACE_GLOBAL] = "global", [SPACE_SHARED] = "shared",
    [SPACE_LOCAL] = "local", [SPACE_CONST] = "const",   [SPACE_PARAM] = "param",
};

const char *opcode_name(Opcode opcode)
{
    return opcodes[opcode];
}

const char *type_name(Type type)
{
    return types[type];
}

const char *modifier_name(Modifier modifier)
{
    return modifiers[modifier];
}

const char *space_name(Space space)
{
    return spaces[space];
}

static unsigned find(const char *const *names, unsigned count, const char *name, unsigned missing)
{
    for (unsigned i = 0; i < count; i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return i;
    return missing;
}

Type type_named(const char *name)
{
    return find(types, TYPE_COUNT, name, TYPE_NONE);
}

Modifier modifier_named(const char *name)
{
    return find(modifiers, MODIFIER_COUNT, name, MODIFIER_COUNT);
}

Space space_named(const char *name)
{
    return find(spaces, G_N_ELEMENTS(spaces), name, SPACE_GENERIC);
}
