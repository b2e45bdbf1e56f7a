/* image_record.h: a texture or surface object as a record, which outlives any layout of Image. */
#pragma once

#include "sim/exec/texture/image.h"
#include "sim/replay/record.h"

/* Sets the record's `sampling` and `levels`. */
void image_to_record(const Image *image, Record *record);

/* False if they have the wrong number of values. Instructions check the rest. */
bool image_from_record(const Record *record, Image *image);
