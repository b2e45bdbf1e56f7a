/* run_folder.h: how the processes of one run share its folder.
 *
 * The first process to give the GPU work writes to the run folder itself, and later ones each to a
 * run folder inside it: process-2, process-3 and so on. A process holds a lock on its folder for as
 * long as it may write there, and the system drops the lock however the process ends.
 */
#pragma once

#include "sim/base/kept_file.h"

#include <glib.h>
#include <stdbool.h>

/* The first of PROGRAM.run, PROGRAM.2.run and so on that does not exist. The caller frees it. */
char *run_folder_name_after(const char *program);

/* Writes a placeholder run.json, in place of any that is there. It marks the folder as incomplete
 * until a process starts its run, and run_folder_holds_run does not count it as a run. */
bool run_folder_hold_place(const char *run, GError **error);

/* Locks a folder, and returns the descriptor to close for unlocking it. Returns -1 and sets errno
 * on failure: to EWOULDBLOCK if another process has the lock and `wait` is false. */
int run_folder_lock(const char *folder, bool wait);

/* Finds and locks the first folder that no process has used. The caller frees its path. */
char *run_folder_claim(const char *run, KeptFile *lock, GError **error);

/* A script can ignore the exit status of a program that the simulator gave up on. So the program
 * also leaves its status in a file in the run folder, for warpsim to collect. warpsim creates that
 * file in advance, as the disk may be full later, and locks it until it exits, which keeps another
 * warpsim out. Collecting removes the file, and returns 0 if no status was left. */
bool run_folder_expect_status(const char *run, GError **error);
bool run_folder_expects_status(const char *run);
void run_folder_leave_status(const char *run, int status);
int run_folder_left_status(const char *run);
int run_folder_collect_status(const char *run);

/* The status is that file's first byte. After it come the warnings of all the run's processes: see
 * WARNINGS_VARIABLE. The caller frees the results. */
char *run_folder_status_path(const char *run);
GStrv run_folder_left_warnings(const char *run);
