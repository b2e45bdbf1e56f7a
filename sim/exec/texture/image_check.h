/* image_check.h: whether an Image can be used. It lies in device memory, so a kernel or a recording
 * can have put anything there, and the memory that it describes can have been freed. */
#pragma once

#include "sim/exec/texture/image.h"

/* Whether its format is one that a texture can have, and the host can read all its texels. */
bool image_is_valid(const AddressSpace *space, const Image *image);
