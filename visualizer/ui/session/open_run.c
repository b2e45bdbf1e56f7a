/* open_run.c: an open run's memory, and its profile. */
#include "visualizer/ui/session/open_run.h"

void open_run_free(OpenRun *open)
{
    dataset_clear(&open->dataset);
    open_run_choose(open, &(ProfileFiles){0});
    g_free(open->path);
    g_free(open->name);
    g_free(open);
}

void open_run_choose(OpenRun *open, const ProfileFiles *files)
{
    g_free(open->stats);
    g_free(open->ptx);
    g_strfreev(open->sources);
    open->stats = g_strdup(files->stats);
    open->ptx = g_strdup(files->ptx);
    open->sources = g_strdupv((char **)files->sources);
}

ProfileFiles open_run_files(const OpenRun *open)
{
    return (ProfileFiles){open->stats, open->ptx, (const char *const *)open->sources};
}

Profile *open_run_load_profile(const OpenRun *open, char **problem)
{
    g_autoptr(GError) error = NULL;
    ProfileFiles files = open_run_files(open);
    Profile *profile = profile_load(open->dataset.run, &files, &error);
    *problem = g_strdup(profile ? profile_warning(profile) : error->message);
    return profile ? profile : profile_load(NULL, NULL, NULL);
}
