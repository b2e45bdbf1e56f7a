/* nvrtc.h: keeps the PTX behind each cubin that NVRTC makes, since only PTX can be simulated.
 *
 * The PTX and ptxas's options go into the cubin itself, so they are still there when a later
 * process loads it from the program's cache. Preloading puts our functions in the place of NVRTC's
 * for a program that links to it; redirect.c does so for one that calls dlsym.
 */
#pragma once

/* If NVRTC has a function of this name that we wrap, remembers where NVRTC's own is, and returns
 * the wrapper; else NULL. Uses only the C library. */
void *nvrtc_wrap(const char *name, void *original);
