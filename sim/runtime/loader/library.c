/* library.c: reads the format of ar, and picks members until no more are needed. */
#include "sim/runtime/loader/library.h"

#include "sim/base/error.h"
#include "sim/ptx/program.h"

#include <ar.h>
#include <string.h>

bool library_is(Span file)
{
    return file.size >= SARMAG && memcmp(file.data, ARMAG, SARMAG) == 0;
}

bool library_read(Span file, unsigned compute_capability, GPtrArray *members, GError **error)
{
    struct ar_hdr header;
    for (size_t offset = SARMAG; span_read(file, offset, &header, sizeof header);) {
        g_autofree char *size = g_strndup(header.ar_size, sizeof header.ar_size);
        Span member = span_part(file, offset + sizeof header, g_ascii_strtoull(size, NULL, 10));
        if (!member.data || memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
            return fail_input(error, "the library is damaged at byte %zu", offset);
        offset += sizeof header + member.size + member.size % 2;
        g_autoptr(DeviceCode) code = device_code_new();
        if (elf_is(member) && !device_code_add(code, member, compute_capability, error))
            return false;
        if (code->ptx->len > 0)
            g_ptr_array_add(members, g_steal_pointer(&code));
    }
    return true;
}

/* Sets of public names. */
typedef struct link_names {
    GHashTable *defined, *used;
} LinkNames;

static LinkNames names_of(const DeviceCode *code)
{
    LinkNames names = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (unsigned i = 0; i < code->ptx->len; i++)
        ptx_list_names(code->ptx->pdata[i], names.defined, names.used);
    return names;
}

static void clear_names(void *data)
{
    const LinkNames *names = data;
    g_hash_table_unref(names->defined);
    g_hash_table_unref(names->used);
}

static bool supplies(const LinkNames *member, const LinkNames *linked)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, member->defined);
    for (void *name; g_hash_table_iter_next(&iterator, &name, NULL);)
        if (g_hash_table_contains(linked->used, name) &&
            !g_hash_table_contains(linked->defined, name))
            return true;
    return false;
}

void library_link(DeviceCode *code, const GPtrArray *members)
{
    if (members->len == 0)
        return;
    g_autoptr(GArray) offered = g_array_new(FALSE, FALSE, sizeof(LinkNames));
    g_array_set_clear_func(offered, clear_names);
    for (unsigned i = 0; i < members->len; i++) {
        LinkNames names = names_of(members->pdata[i]);
        g_array_append_val(offered, names);
    }
    LinkNames linked = names_of(code);
    for (unsigned before = 0; before < code->ptx->len;) {
        before = code->ptx->len;
        for (unsigned i = 0; i < members->len; i++) {
            DeviceCode *member = members->pdata[i];
            if (!supplies(&g_array_index(offered, LinkNames, i), &linked))
                continue;
            for (unsigned text = 0; text < member->ptx->len; text++)
                ptx_list_names(member->ptx->pdata[text], linked.defined, linked.used);
            device_code_take_texts(code, member, "");
        }
    }
    clear_names(&linked);
}
