/* device_code.c: reads fatbins. NVIDIA does not document them, so every field is checked. */
#include "sim/runtime/loader/device_code.h"

#include "sim/base/error.h"
#include "sim/runtime/loader/fatbin.h"

#include <lz4.h>
#include <string.h>
#include <zstd.h>

enum { MAX_PAYLOAD_BYTES = 1 << 30 };

typedef struct fatbin_entry {
    FatbinEntryHeader header;
    Span bytes; /* the header and the payload; empty for no entry */
} FatbinEntry;

DeviceCode *device_code_new(void)
{
    DeviceCode *code = g_new0(DeviceCode, 1);
    code->ptx = g_ptr_array_new_with_free_func(g_free);
    code->options = g_string_new("");
    return code;
}

void device_code_free(DeviceCode *code)
{
    g_ptr_array_unref(code->ptx);
    g_string_free(code->options, TRUE);
    g_bytes_unref(code->cubin);
    g_clear_pointer(&code->addresses, g_array_unref);
    g_free(code);
}

static bool starts_with(Span image, uint32_t magic)
{
    /* strncmp stops at the end of a short text whose size is not known. It still compares all four
     * bytes otherwise, since neither magic number has a zero byte. */
    return image.size >= sizeof magic &&
           strncmp((const char *)image.data, (const char *)&magic, sizeof magic) == 0;
}

Span device_code_image(const void *image)
{
    Span unbounded = {image, SIZE_MAX};
    if (starts_with(unbounded, FATBIN_WRAPPER_MAGIC))
        return (Span){image, sizeof(FatbinWrapper)};
    if (starts_with(unbounded, FATBIN_MAGIC)) {
        FatbinHeader header;
        memcpy(&header, image, sizeof header);
        return (Span){image, header.header_bytes + header.entry_bytes};
    }
    return (Span){image, elf_is(unbounded) ? elf_size(image) : strlen(image)};
}

static bool damaged(const char *cause, GError **error)
{
    g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, "the fatbin is damaged: %s", cause);
    return false;
}

/* Ranks an entry; higher is better. The best is the newest code that the GPU could run, or failing
 * that the oldest that it could not. Doubling leaves room for sm_90a to rank just above sm_90. */
static int64_t preference(const FatbinEntryHeader *header, unsigned compute_capability)
{
    int64_t architecture = header->architecture;
    if (architecture > compute_capability)
        return -architecture;
    if (header->flags & FATBIN_ARCH_SPECIFIC)
        return architecture == compute_capability ? 2 * architecture + 1 : 0;
    return 2 * architecture;
}

static bool choose_entry(Span fatbin, unsigned kind, unsigned compute_capability, FatbinEntry *best,
                         GError **error)
{
    *best = (FatbinEntry){0};
    FatbinHeader header;
    if (!span_read(fatbin, 0, &header, sizeof header) || header.magic != FATBIN_MAGIC)
        return damaged("it has no header", error);
    Span entries = span_part(fatbin, header.header_bytes, header.entry_bytes);
    if (!entries.data)
        return damaged("it is cut short", error);

    FatbinEntry entry;
    for (size_t offset = 0; offset < entries.size; offset += entry.bytes.size) {
        if (!span_read(entries, offset, &entry.header, sizeof entry.header) ||
            entry.header.header_bytes < sizeof entry.header ||
            entry.header.payload_bytes > entries.size)
            return damaged("an entry has a bad header", error);
        entry.bytes =
            span_part(entries, offset, entry.header.header_bytes + entry.header.payload_bytes);
        if (!entry.bytes.data)
            return damaged("an entry is cut short", error);
        if (entry.header.kind == kind &&
            (!best->bytes.data || preference(&entry.header, compute_capability) >
                                      preference(&best->header, compute_capability)))
            *best = entry;
    }
    return true;
}

static GBytes *payload(const FatbinEntry *entry, GError **error)
{
    const FatbinEntryHeader *header = &entry->header;
    if (!(header->flags & (FATBIN_LZ4 | FATBIN_ZSTD)))
        return g_bytes_new(entry->bytes.data + header->header_bytes, header->payload_bytes);

    Span packed = span_part(entry->bytes, header->header_bytes, header->compressed_bytes);
    size_t size = header->plain_bytes;
    if (!packed.data || packed.size > MAX_PAYLOAD_BYTES || size > MAX_PAYLOAD_BYTES) {
        damaged("an entry has a bad size", error);
        return NULL;
    }
    g_autofree char *plain = g_malloc(size + 1);
    size_t got = header->flags & FATBIN_ZSTD
                     ? ZSTD_decompress(plain, size, packed.data, packed.size)
                     : (size_t)LZ4_decompress_safe((const char *)packed.data, plain,
                                                   (int)packed.size, (int)size);
    if (got != size) {
        damaged("an entry cannot be decompressed", error);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&plain), size);
}

static char *text_of(Span bytes)
{
    return g_strndup(bytes.data ? (const char *)bytes.data : "", bytes.size);
}

static char *options_of(const FatbinEntry *entry)
{
    uint32_t place[2] = {0, 0};
    if (entry->header.options)
        span_read(entry->bytes, entry->header.options, place, sizeof place);
    return text_of(span_part(entry->bytes, place[0], place[1]));
}

static bool add_ptx(DeviceCode *code, Span fatbin, unsigned compute_capability, GError **error)
{
    FatbinEntry entry;
    if (!choose_entry(fatbin, FATBIN_PTX, compute_capability, &entry, error))
        return false;
    if (!entry.bytes.data)
        return true;
    g_autoptr(GBytes) text = payload(&entry, error);
    if (!text)
        return false;
    g_ptr_array_add(code->ptx, text_of(span_of_bytes(text)));
    g_autofree char *options = options_of(&entry);
    g_string_append_printf(code->options, "%s ", options);
    code->debug |= (entry.header.flags & FATBIN_DEBUG) != 0;
    return true;
}

static bool add_cubin(DeviceCode *code, Span fatbin, unsigned compute_capability, GError **error)
{
    FatbinEntry entry;
    if (!choose_entry(fatbin, FATBIN_CUBIN, compute_capability, &entry, error))
        return false;
    if (!entry.bytes.data || code->cubin)
        return true;
    code->cubin = payload(&entry, error);
    return code->cubin;
}

static bool add_wrapper(DeviceCode *code, const FatbinWrapper *wrapper, unsigned compute_capability,
                        GError **error)
{
    Span linked = device_code_image(wrapper->fatbin);
    if (!add_cubin(code, linked, compute_capability, error))
        return false;
    if (wrapper->version != 2 || !wrapper->unlinked)
        return add_ptx(code, linked, compute_capability, error);
    for (const void *const *part = wrapper->unlinked; *part; part++)
        if (!add_ptx(code, device_code_image(*part), compute_capability, error))
            return false;
    return true;
}

bool device_code_add(DeviceCode *code, Span image, unsigned compute_capability, GError **error)
{
    if (starts_with(image, FATBIN_MAGIC))
        return add_cubin(code, image, compute_capability, error) &&
               add_ptx(code, image, compute_capability, error);
    if (!elf_is(image))
        g_ptr_array_add(code->ptx, text_of(image));
    else if (!code->cubin)
        code->cubin = g_bytes_new(image.data, image.size);
    return true;
}

bool device_code_add_loaded(DeviceCode *code, const void *image, unsigned compute_capability,
                            GError **error)
{
    Span bytes = device_code_image(image);
    if (starts_with(bytes, FATBIN_WRAPPER_MAGIC))
        return add_wrapper(code, image, compute_capability, error);
    return device_code_add(code, bytes, compute_capability, error);
}

static void append_padded(GString *bytes, const void *data, size_t size)
{
    g_string_append_len(bytes, data, (gssize)size);
    do
        g_string_append_c(bytes, '\0');
    while (bytes->len % sizeof(uint64_t));
}

static void append_entry(GString *fatbin, FatbinEntryHeader header, const GString *options,
                         Span payload)
{
    size_t start = fatbin->len;
    const uint32_t place[2] = {sizeof header + sizeof place, options->len};
    g_string_set_size(fatbin, start + sizeof header);
    g_string_append_len(fatbin, (const char *)place, sizeof place);
    append_padded(fatbin, options->str, options->len);
    header.options = sizeof header;
    header.header_bytes = fatbin->len - start;
    append_padded(fatbin, payload.data, payload.size);
    header.payload_bytes = fatbin->len - start - header.header_bytes;
    memcpy(fatbin->str + start, &header, sizeof header);
}

GBytes *device_code_to_fatbin(const DeviceCode *code, unsigned compute_capability)
{
    GString *fatbin = g_string_set_size(g_string_new(NULL), sizeof(FatbinHeader));
    FatbinEntryHeader entry = {FATBIN_PTX, .version = 0x101, .architecture = compute_capability,
                               .flags = code->debug ? FATBIN_DEBUG : 0};
    const char *text = code->ptx->pdata[0];
    append_entry(fatbin, entry, code->options, (Span){(const uint8_t *)text, strlen(text)});
    entry.kind = FATBIN_CUBIN;
    if (code->cubin && g_bytes_get_size(code->cubin))
        append_entry(fatbin, entry, code->options, span_of_bytes(code->cubin));
    FatbinHeader header = {FATBIN_MAGIC, 1, sizeof header, fatbin->len - sizeof header};
    memcpy(fatbin->str, &header, sizeof header);
    return g_string_free_to_bytes(fatbin);
}
