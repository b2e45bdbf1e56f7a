/* device.h: what the runtime's and the driver's calls that set a context's flags share. */
#pragma once

#include "sim/runtime/process/status.h"

/* None of the flags changes a result: they say how the host waits, and what a debugger gets. */
Status check_device_flags(unsigned flags);
