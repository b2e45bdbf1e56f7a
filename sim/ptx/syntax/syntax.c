/* syntax.c: makes and frees a module, and answers questions about its symbols and operands. */
#include "sim/ptx/syntax/syntax.h"

#include <string.h>

PtxModule *module_new(const PtxText *ptx)
{
    PtxModule *module = g_new0(PtxModule, 1);
    module->ptx = (PtxText){arena_string(&module->arena, ptx->name, strlen(ptx->name)),
                            arena_string(&module->arena, ptx->text, strlen(ptx->text))};
    module->symbols = g_ptr_array_new();
    module->initials = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    module->names = g_hash_table_new(g_str_hash, g_str_equal);
    module->files = g_hash_table_new(NULL, NULL);
    return module;
}

void module_free(PtxModule *module)
{
    g_ptr_array_unref(module->symbols);
    g_ptr_array_unref(module->initials);
    g_hash_table_unref(module->names);
    g_hash_table_unref(module->files);
    arena_clear(&module->arena);
    g_free(module);
}

PtxSymbol *module_find(const PtxModule *module, const char *name)
{
    PtxSymbol *symbol = g_hash_table_lookup(module->names, name);
    return symbol && symbol->definition ? symbol->definition : symbol;
}

const Expr *expr_part(const Expr *expr, unsigned index)
{
    const Expr *part = expr->first;
    for (; part && index > 0; index--)
        part = part->next;
    return part;
}

bool expr_bits(const Expr *expr, Type type, uint64_t *bits)
{
    if (expr->kind >= EXPR_NAME)
        return false;
    if (expr->kind == EXPR_INTEGER && type != TYPE_F32 && type != TYPE_F64) {
        *bits = expr->bits;
        return true;
    }
    /* As ptxas does, this leaves the bits of a 0f constant as they are, even in a double. */
    Expr wide = *expr;
    union {
        float real;
        uint32_t bits;
    } single = {.bits = (uint32_t)expr->bits};
    if (expr->kind == EXPR_INTEGER)
        wide.real = expr->is_unsigned ? (double)expr->bits : (double)(int64_t)expr->bits;
    if (expr->kind != EXPR_SINGLE)
        single.real = (float)wide.real;
    *bits = type_bits(type) == 64 ? wide.bits : single.bits;
    return type_bits(type) == 64 || (type_bits(type) == 32 && type != TYPE_F16X2);
}
