/* gpgpusim_fields.h: the fields of GPGPU-Sim's options that have several, and which were not used.
 */
#pragma once

#include "sim/config/gpgpusim_file.h"

/* A cache's description, such as S:32:128:24,L:B:m:L:P,A:192:4,32:0,32. CacheField names its
 * groups. GPGPU-Sim 3 has no leading kind (N or S), fewer policy letters, and at first a colon
 * before them. Forks add fields at the end. */
#define CACHE_FORM                                                                                 \
    "(?:([NS]):)?([1-9]\\d*):([1-9]\\d*):([1-9]\\d*)[,:]([LF]):([A-Za-z]):([A-Za-z])"              \
    "(?::([A-Za-z]))?(?::([A-Za-z]))?,([A-Z]):(\\d+):(\\d+)(?:,(\\d+)(?::(\\d+))?(?:,(\\d+))?)?"   \
    "(?:[,:]([\\w,:]+))?"

typedef enum {
    CACHE_KIND = 1,
    CACHE_SETS,
    CACHE_LINE,
    CACHE_WAYS,
    CACHE_REPLACEMENT,
    CACHE_WRITE_POLICY,
    CACHE_ALLOCATION,
    CACHE_WRITE_ALLOCATION,
    CACHE_INDEX_FUNCTION,
    CACHE_MSHR_KIND,
    CACHE_MSHR_ENTRIES,
    CACHE_MSHR_MERGES,
    CACHE_MISS_QUEUE,
    CACHE_RESULT_FIFO,
    CACHE_PORT_BYTES,
    CACHE_REST,
} CacheField;

typedef struct gpgpusim_field {
    char *name;
    char *value; /* empty if the option leaves it out */
} GpgpusimField;

/* The fields of an option's value, of which the translator has checked the form. They are numbered
 * as gpgpusim_note_field wants them. Empty for an option that has only one. */
GArray *gpgpusim_fields(const char *name, const char *value);

/* Appends a line for each option that was used, but that has fields which were not. */
void gpgpusim_list_ignored_fields(const GpgpusimFile *file, GString *text);
