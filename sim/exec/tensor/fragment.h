/* fragment.h: the lines of a factor that is in registers, and the dense form of a sparse one. */
#pragma once

#include "sim/exec/tensor/product.h"

/* Copies out `count` lines, 8 or 16, of `line_bytes` each. See mma.h for the registers' order. */
void read_lines(uint8_t *lines, unsigned count, unsigned line_bytes, const Registers *registers,
                const Operand *fragment);

/* Fills in the product's A and `absent` from rows of half its line's length. `metadata` is a
 * register's lanes, and `selector` says which lanes of each four count. */
void spread_sparse(Product *product, const uint8_t *rows, const uint32_t *metadata,
                   unsigned selector);
