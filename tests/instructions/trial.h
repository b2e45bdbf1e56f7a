/* trial.h: one instruction form, with the operands that it is tried on.
 *
 * A trial runs in TRIAL_LANES lanes. Its input and its output are arrays of words indexed by warp,
 * then by word of the operands in order, then by lane.
 */
#pragma once

#include "sim/isa/op.h"

#include <glib.h>

/* What record_main.c prints on an H100. */
#define FORMS_RECORDING "tests/instructions/forms.h100"
#define PRODUCTS_RECORDING "tests/instructions/products.h100"

enum { TRIAL_WARPS = 64, TRIAL_LANES = TRIAL_WARPS * WARP_SIZE, MAX_ARGUMENTS = 12 };

typedef enum {
    ROLE_VALUE,
    ROLE_COUNT,
    ROLE_PLACE,
    ROLE_CARRY,
    ROLE_IMMEDIATE,
    ROLE_TILE,
    ROLE_ADDEND,
    ROLE_DESCRIPTOR,
    ROLE_EARLY,
    ROLE_RISING,
    ROLE_DISTINCT,
    ROLE_PAIRED,
} Role;

typedef struct argument {
    Role role;
    Type type;
    bool is_vector;
    bool joined;    /* to the one before, by a bar */
    unsigned count; /* of registers, or a tile's words */
    bool negated;
    char selector[8];    /* such as .b1 */
    int number;          /* an immediate's */
    uint64_t descriptor; /* of a matrix at address 0 */
} Argument;

typedef struct trial {
    char *name;
    char *label; /* in the recording */
    unsigned block_warps;
    Argument arguments[MAX_ARGUMENTS]; /* the destinations come first */
    unsigned destination_count, argument_count;
    unsigned input_words, output_words; /* for each lane */
    bool is_matrix, is_atomic;
} Trial;

/* Every Trial of forms.def. */
GPtrArray *trials_new(void);

/* Every Trial of products.def. */
GPtrArray *product_trials_new(void);

/* TYPE_NONE if no type has that name. */
Type trial_type_named(const char *name);

/* The width of the PTX registers that hold an argument: 1, 16, 32 or 64. */
unsigned register_bits(const Trial *trial, const Argument *argument);

/* The words of input or output that an argument takes in each lane. */
unsigned argument_words(const Argument *argument);

/* Edge cases and seeded random operands. The caller frees them. */
uint32_t *trial_input(const Trial *trial);

/* Appends a PTX kernel `symbol` that runs the trial. Its arguments are the input and the output,
 * which starts as zeros, and each block is one warp, or for wgmma one warpgroup. */
void trial_append_kernel(const Trial *trial, const char *symbol, GString *ptx);

/* The trial's line of the recording: its label and a checksum of `output`. The caller frees it. */
char *trial_summary(const Trial *trial, const uint32_t *output);
