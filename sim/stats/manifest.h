/* manifest.h: writes run.json, which is valid JSON between any two calls.
 *
 * The file is a body that only grows, and a short ending that closes the JSON. Each addition
 * overwrites the ending, and is followed by a new one. Room is reserved in advance by appending
 * spaces, so the file stays valid when the disk fills up. All strings must be UTF-8.
 */
#pragma once

#include "sim/base/json.h"
#include "sim/config/config.h"
#include "sim/stats/folder.h"
#include "sim/stats/report.h"

#include <jansson.h>

typedef struct manifest Manifest;

Manifest *manifest_new(Folder *folder, const Config *config, const char *const *command,
                       Cycle interval);

void manifest_add_launch(Manifest *manifest, const LaunchReport *launch);
void manifest_add_copy(Manifest *manifest, const CopyReport *copy);

/* `copy` is the source's name within the folder. */
void manifest_add_source(Manifest *manifest, const char *path, const char *copy);

void manifest_add_warnings(Manifest *manifest, char *const *warnings);

/* Takes `value`, which is written at the end. */
void manifest_add_member(Manifest *manifest, const char *key, json_t *value);

/* Writes the copies, the totals and the status, and frees the manifest. */
void manifest_finish(Manifest *manifest, const char *failure);

/* See recorder_mark_failed and recorder_amend_warnings. */
void manifest_mark_failed(Folder *folder, const char *failure);
void manifest_amend_warnings(Folder *folder, char *const *warnings);

/* The "sources" of the run.json in the folder `run`, or NULL. It reads only the file's end. */
json_t *manifest_read_sources(const char *run);
