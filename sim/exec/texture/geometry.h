/* geometry.h: how the shape that an instruction names lays out its coordinate operands. */
#pragma once

#include "sim/isa/op.h"

enum { OBJECT_WORDS = 2, CUBE_FACES = 6 };

typedef struct geometry {
    Modifier name;
    unsigned axes; /* of one layer or face */
    bool layered;  /* the first coordinate is a layer's number */
    bool cube;     /* the others are a direction */
    unsigned coordinate_words;
    unsigned vector_words; /* of a gradient or an offset */
} Geometry;

/* NULL if the instruction names none. */
const Geometry *geometry_of(const Op *op);

/* Whether this form of tex, tld4, txq, suld, sust, sured or suq is implemented. */
bool image_op_supported(const Op *op);
