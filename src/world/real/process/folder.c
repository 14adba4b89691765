#include "world/real/process/folder.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOG_NAME "server.log"

/* A socket's path has room for 107 bytes. */
enum { LONGEST_SHORT_PATH = 80, MOST_OPEN_FOLDERS = 8 };

Folder *folder_new(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *path = g_build_filename(parent, "flashlock-XXXXXX", NULL);
    int descriptor = g_mkdtemp(path) ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        error_set(error, EXIT_NO_ANSWER,
                  "cannot make a temporary folder in %s (%s). Set TMPDIR to a folder with room, "
                  "that you can write in",
                  parent, g_strerror(errno));
        rmdir(path);
        return NULL;
    }

    Folder *folder = g_new(Folder, 1);
    folder->short_path = strlen(path) <= LONGEST_SHORT_PATH
                             ? g_strdup(path)
                             : g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    folder->path = g_steal_pointer(&path);
    folder->descriptor = descriptor;
    return folder;
}

int folder_open_log(const Folder *folder, GError **error)
{
    int log = openat(folder->descriptor, LOG_NAME, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (log < 0)
        error_set(error, EXIT_NO_ANSWER,
                  "cannot write in %s (%s). Set TMPDIR to a folder with room", folder->path,
                  g_strerror(errno));
    return log;
}

char *folder_last_log_line(const Folder *folder)
{
    g_autofree char *path = g_build_filename(folder->path, LOG_NAME, NULL);
    g_autofree char *log = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &log, NULL, NULL) ? log : "", "\n", -1);
    const char *last = "it gave no reason";
    for (char **line = lines; *line; line++)
        if (g_ascii_isgraph(**line))
            last = *line;
    return text_printable(last);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

void folder_free(Folder *folder)
{
    close(folder->descriptor);
    nftw(folder->path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    g_free(folder->path);
    g_free(folder->short_path);
    g_free(folder);
}
