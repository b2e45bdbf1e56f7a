/* launch.h: launch attributes, which both launches and graphs' kernel nodes have. */
#pragma once

#include "sim/api/abi.h"
#include "sim/runtime/queue/launch.h"

/* Attributes that change no result and are not modelled are accepted, and read as 0. */
Status launch_set_attribute(Launch *launch, int id, const LaunchValue *value);
LaunchValue launch_get_attribute(const Launch *launch, int id);

/* Names an attribute of a launch or a stream, if its value would matter and is not modelled. */
void launch_warn_if_ignored(int id, const LaunchValue *value);
