/* matrix_move.h: ldmatrix and stmatrix, which move 8 x 8 matrices of 16-bit elements between
 * shared memory and a register. Each lane gives the address of one row. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_load_matrix, act_store_matrix;
