/* listing.h: the text that `warpsim gpus` prints. The caller frees it. */
#pragma once

#include "sim/config/config.h"

/* A table of the built-in GPUs. */
char *config_list_gpus(void);

/* Every option of one GPU, with its value, unit, range and meaning, laid out as a config file. */
char *config_describe(const Config *config);
