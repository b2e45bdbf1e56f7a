/* folder.h: the files of a run folder, written with one shared record of the first failure.
 *
 * A write that fails does not say so: the folder keeps the cause, and that file takes no more.
 * Different threads may write different files.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct folder {
    char *path;      /* absolute, as the program may change directory */
    GError *failure; /* read and set atomically */
} Folder;

void folder_init(Folder *folder, const char *path);
void folder_clear(Folder *folder);

/* Whether every write so far succeeded. */
bool folder_check(Folder *folder, GError **error);

/* Replaces a whole file, so that a reader sees the old one or the new. Makes its folders. */
void folder_replace(Folder *folder, const char *name, const char *bytes, size_t length);

typedef struct output_file {
    Folder *folder;
    const char *name;
    int descriptor; /* -1 once it has failed */
    uint64_t size;
} OutputFile;

/* An empty file. `name` must outlive it. */
OutputFile file_create(Folder *folder, const char *name);

/* The same, but it has no name, and any old file stays, until file_publish takes `draft`. */
OutputFile file_create_draft(Folder *folder, const char *name, char **draft);
void file_publish(OutputFile *file, char *draft);

/* A file that is there already. */
OutputFile file_open(Folder *folder, const char *name);

/* A file that nobody else can open, for what would otherwise pile up in memory. `name` is the file
 * that it serves, for messages. */
OutputFile file_create_spool(Folder *folder, const char *name);

void file_close(OutputFile *file);

/* Adds all the bytes or, on a full disk, none. */
void file_append(OutputFile *file, const void *bytes, size_t length);

/* Writes or reads bytes that the file has already. */
void file_overwrite(OutputFile *file, uint64_t offset, const void *bytes, size_t length);
void file_read(OutputFile *file, uint64_t offset, size_t length, GString *into);

void file_truncate(OutputFile *file, uint64_t size);

/* Compresses texts, each to a gzip member of its own, so that a file is whole after each. */
typedef struct gzip Gzip;

Gzip *gzip_new(void);
void gzip_free(Gzip *gzip);
void gzip_append(Gzip *gzip, OutputFile *file, const GString *text);
