/* surface.h: where in memory a surface instruction's coordinates point. */
#pragma once

#include "sim/exec/texture/image.h"

typedef enum { SURFACE_INSIDE, SURFACE_SKIP, SURFACE_TRAP } SurfacePlace;

/* Where one lane's suld, sust or sured goes. A skipped load gives zero. The data of a store or a
 * reduction are the operation's last sources. */
SurfacePlace surface_address(const Image *image, const Op *op, const Registers *registers,
                             unsigned lane, uint64_t *address);
