/* image_record.h: converts a texture or surface object to and from a record, in a form that does
 * not depend on the layout of Image. */
#pragma once

#include "sim/exec/texture/image.h"
#include "sim/replay/record.h"

/* Sets the record's `sampling` and `levels`. */
void image_to_record(const Image *image, Record *record);

/* False if the record has the wrong number of values. Texture instructions check the values
 * themselves. */
bool image_from_record(const Record *record, Image *image);
