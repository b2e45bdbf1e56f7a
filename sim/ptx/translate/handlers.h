/* handlers.h: the functions that instructions.def names, by the file that defines them. */
#pragma once

#include "sim/ptx/translate/translator.h"

/* arithmetic.c */
InstructionHandler translate_regular, translate_move, translate_convert, translate_logic3,
    translate_nothing, translate_refused;

/* memory.c */
InstructionHandler translate_load, translate_store, translate_atomic, translate_convert_address,
    translate_is_space, translate_policy, translate_fence, translate_copy_async,
    translate_wait_group, translate_mbarrier, translate_texture;

/* async.c */
InstructionHandler translate_bulk_copy, translate_bulk_wait, translate_prefetch, translate_replace,
    translate_publish, translate_cluster_barrier, translate_map_address, translate_rank_of_address,
    translate_store_async;

/* matrix.c */
InstructionHandler translate_mma, translate_sparse_mma, translate_wmma, translate_fragment;

/* warpgroup.c */
InstructionHandler translate_wgmma, translate_wgmma_order, translate_set_registers;

/* video.c */
InstructionHandler translate_video;

/* control.c */
InstructionHandler translate_branch, translate_jump_table, translate_stop, translate_return,
    translate_call, translate_barrier, translate_alloca, translate_stack_save,
    translate_stack_restore;

/* Builds a function's prologue, which receives its parameters and sets up its frame. */
void translate_prologue(PtxTranslator *t);
