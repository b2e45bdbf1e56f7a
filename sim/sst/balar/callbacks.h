/* callbacks.h: the functions that balar defines for the GPU to call.
 *
 * They are C++ functions, so each is declared with its mangled name. They bind when balar loads
 * this library as its dependency. They are weak so that a host can be linked without some of them.
 */
#pragma once

#include "sim/runtime/queue/stream.h"

#define BALAR(mangled) __asm__(mangled) __attribute__((weak, visibility("default")))

bool balar_is_full(unsigned core) BALAR("_Z18is_SST_buffer_fullj");
void balar_read(unsigned core, uint64_t address, uint64_t size, void *token)
    BALAR("_Z21send_read_request_SSTjmmPv");
void balar_write(unsigned core, uint64_t address, uint64_t size, void *token)
    BALAR("_Z22send_write_request_SSTjmmPv");

void balar_copied_to_device(const void *to, const void *from, size_t size, Stream *stream)
    BALAR("_Z28SST_callback_memcpy_H2D_donemmmP11CUstream_st");
void balar_copied_to_host(const void *to, const void *from, size_t size, Stream *stream)
    BALAR("_Z28SST_callback_memcpy_D2H_donemmmP11CUstream_st");
void balar_copied_to_symbol(void) BALAR("_Z34SST_callback_memcpy_to_symbol_donev");
void balar_copied_from_symbol(void) BALAR("_Z36SST_callback_memcpy_from_symbol_donev");

void balar_device_is_done(void) BALAR("_Z39SST_callback_cudaThreadSynchronize_donev");
void balar_stream_is_done(Stream *stream)
    BALAR("_Z39SST_callback_cudaStreamSynchronize_doneP11CUstream_st");
void balar_event_is_done(Event *event)
    BALAR("_Z38SST_callback_cudaEventSynchronize_doneP10CUevent_st");
void balar_kernel_is_done(Stream *stream) BALAR("_Z24SST_callback_kernel_doneP11CUstream_st");
