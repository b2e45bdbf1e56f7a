/* run_folder.h: how the processes of one run share its folder.
 *
 * The first process to give the GPU work writes to the run folder itself, and later ones each to a
 * run folder inside it: process-2, process-3 and so on. A process holds a lock on its folder for as
 * long as it may write there, and the system drops the lock however the process ends.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The first of PROGRAM.run, PROGRAM.2.run and so on that does not exist. The caller frees it. */
char *run_folder_name_after(const char *program);

/* The folder of the process with this number, from 1. The caller frees it. */
char *run_folder_of_process(const char *run, unsigned number);

/* Until a process starts its run, a stand-in for run.json says that the folder is incomplete. It
 * takes the place of any run.json that is there, and is no run. */
bool run_folder_hold_place(const char *run, GError **error);

/* Whether a run has been started in the folder. */
bool run_folder_holds_run(const char *folder);

/* Locks a folder, and returns the descriptor to close for unlocking it. Returns -1 and sets errno
 * on failure: to EWOULDBLOCK if another process has the lock and `wait` is false. */
int run_folder_lock(const char *folder, bool wait);

/* Finds and locks the first folder that no process has used. The caller frees its path. */
char *run_folder_claim(const char *run, int *lock, GError **error);

/* A script can ignore the exit status of a program that the simulator gave up on. So the status is
 * also left in a file of the run, for warpsim to collect. The file is made in advance, as the disk
 * may be full by then, and is locked until this process ends, which keeps another warpsim out.
 * Collecting removes it, and gives 0 if nothing was left. */
bool run_folder_expect_status(const char *run, GError **error);
bool run_folder_expects_status(const char *run);
void run_folder_leave_status(const char *run, int status);
int run_folder_left_status(const char *run);
int run_folder_collect_status(const char *run);
