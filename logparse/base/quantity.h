/* quantity.h: numbers as they read best in a sentence, a table's cell or a label. */
#pragma once

typedef struct quantity {
    char text[40];
} Quantity;

/* 0.25, 3.1, 32, 7,993, 65,536, 1.05M. NAN gives a dash, here and below. */
Quantity quantity_count(double value);

/* 512 B, 4.1 kB, 1.05 MB: powers of 1,000. */
Quantity quantity_bytes(double bytes);

/* 0%, <0.1%, 0.4%, 71%. */
Quantity quantity_percent(double percent);
