/* resources.h: the memory and the modules of a replay, each where the recorded program had it.
 *
 * Since addresses are the same, pointers need no translation, wherever they are stored. Nothing in
 * a record is trusted: every range is checked against what is allocated at that moment. The caller
 * adds the file and line to an error.
 */
#pragma once

#include "sim/replay/recording.h"
#include "sim/runtime/queue/launch.h"

typedef struct replay_resources ReplayResources;

ReplayResources *resources_new(Context *context, const Recording *recording);

/* Frees the memory and unloads the modules that are left. */
void resources_free(ReplayResources *resources);

/* Each replays the kind of record in its name. When one of the first three fails, `occupied` says
 * whether it might succeed once pending work has freed some memory. */
bool resources_allocate(ReplayResources *resources, const Record *record, bool *occupied,
                        GError **error);
bool resources_texture(ReplayResources *resources, const Record *record, bool *occupied,
                       GError **error);
bool resources_load(ReplayResources *resources, const Record *record, bool *occupied,
                    GError **error);
bool resources_initialize(ReplayResources *resources, const Record *record, GError **error);
bool resources_unload(ReplayResources *resources, const Record *record, GError **error);

bool resources_release(ReplayResources *resources, uint64_t address, GError **error);

/* The host pointer to a recorded range of addresses, or NULL unless that lies in one allocation. */
uint8_t *resources_locate(const ReplayResources *resources, uint64_t address, uint64_t size,
                          GError **error);

/* The launch that a record describes, checked against this GPU. The caller frees its arguments. */
bool resources_launch(ReplayResources *resources, const Record *record, Launch *launch,
                      GError **error);

/* The PTX and options of a `load` record. */
DeviceCode *code_from_record(const Recording *recording, const Record *record, GError **error);

/* Like launch_complete, but the arguments come in one buffer. */
bool launch_from_buffer(const Context *context, Launch *launch, GBytes *arguments, GError **error);
