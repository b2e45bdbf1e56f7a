/* gpgpusim_config.h: the GPU that GPGPU-Sim simulated, by its options. */
#pragma once

#include "logparse/model/run.h"

/* Adds the options in the text of a gpgpusim.config to run->config. It cuts up the text. */
void gpgpusim_config_parse(Run *run, char *text);

/* Fills in what run->config tells of run->gpu. */
void gpgpusim_config_describe_gpu(Run *run);

/* The bytes that an access to "gpgpu_cache:dl1" or "gpgpu_cache:dl2" stands for: a sector, or a
 * whole line if the cache has no sectors. NAN if run->config does not say. */
double gpgpusim_config_access_bytes(const Run *run, const char *cache);
