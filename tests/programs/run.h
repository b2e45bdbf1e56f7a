/* run.h: `warpsim run` in a test, and what it left in the run folder.
 *
 * The test owns every result until it ends.
 */
#pragma once

#include "tests/support/command.h"

#include <jansson.h>
#include <stdbool.h>

#define CUDA_DIR BUILD_DIR "/cuda/"
#define SCENES CUDA_DIR "tests/cuda/scenes"

typedef struct run {
    const Outcome *outcome;
    const char *folder;
    json_t *manifest; /* run.json; or NULL if there is none */
} Run;

/* Runs `warpsim run -o FOLDER` with these further arguments, for a new folder. */
Run simulate(const char *first, ...) G_GNUC_NULL_TERMINATED;

json_t *manifest_in(const char *folder);
size_t launch_count(const json_t *manifest);
json_t *launch_at(const json_t *manifest, size_t index);

/* The member must be there. */
int64_t number_of(const json_t *object, const char *key);
const char *text_of(const json_t *object, const char *key);

/* "scenes.cu:LINE", for the line that has "[mark]" in a comment. */
const char *scene_place(const char *mark);
unsigned scene_line(const char *mark);

/* The viewer opens the folder, and gives this word for its status. */
void assert_opens_as(const char *folder, const char *status);

/* Each counter's total is the sum over the launches, over lines.csv, and over the interval log. */
void assert_counters_add_up(const Run *run);
