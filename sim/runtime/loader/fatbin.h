/* fatbin.h: the layout of a fatbin, the container in which nvcc embeds PTX and cubins.
 *
 * A fatbin is a FatbinHeader and then entries. Each entry is a FatbinEntryHeader, its strings, and
 * one payload, which may be compressed. NVIDIA does not document any of this.
 */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#define FATBIN_WRAPPER_MAGIC 0x466243b1u
#define FATBIN_MAGIC 0xba55ed50u

/* An entry's `kind`, and the bits of its `flags`. */
enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 };
enum {
    FATBIN_DEBUG = 0x2, /* built with -G */
    FATBIN_LZ4 = 0x2000,
    FATBIN_ZSTD = 0x8000,
    FATBIN_ARCH_SPECIFIC = 0x100000, /* runs on this one architecture only, as sm_90a does */
};
/* A flag of our own: this PTX is to be linked with the other entries that have the flag, and is no
 * alternative to them. */
#define FATBIN_LINKED_TEXT (UINT64_C(1) << 62)

/* What nvcc's generated code passes to __cudaRegisterFatBinary. */
typedef struct fatbin_wrapper {
    uint32_t magic, version;
    const void *fatbin;
    const void *const *unlinked; /* in version 2 (-rdc): the linker's input fatbins, then NULL */
} FatbinWrapper;
static_assert(sizeof(FatbinWrapper) == 24 && offsetof(FatbinWrapper, unlinked) == 16,
              "FatbinWrapper must keep the layout that nvcc emits");

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entry_bytes; /* of all the entries together */
} FatbinHeader;
static_assert(sizeof(FatbinHeader) == 16 && offsetof(FatbinHeader, entry_bytes) == 8,
              "FatbinHeader must keep the layout of the file");

typedef struct fatbin_entry_header {
    uint16_t kind, version;
    uint32_t header_bytes;  /* from the start of the entry to its payload */
    uint64_t payload_bytes; /* with padding */
    uint32_t compressed_bytes;
    /* Where the entry has two words: the offset and the length of ptxas's options. 0 for none. */
    uint32_t options;
    uint16_t minor, major;
    uint32_t architecture; /* 90 for sm_90 */
    uint32_t name_offset, name_length;
    uint64_t flags;
    uint64_t unused;
    uint64_t plain_bytes; /* the payload's size once decompressed */
} FatbinEntryHeader;
static_assert(sizeof(FatbinEntryHeader) == 64 && offsetof(FatbinEntryHeader, architecture) == 28 &&
                  offsetof(FatbinEntryHeader, flags) == 40,
              "FatbinEntryHeader must keep the layout of the file");
