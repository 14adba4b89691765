#include "world/real/process/folder.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOG_NAME "server.log"
#define MARKER_NAME "flashlock.marker"

/* A socket's path has room for 107 bytes. */
enum { LONGEST_SHORT_PATH = 80, MOST_OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Only a real folder of this user's, with a marker that no live run has locked. */
static void remove_if_abandoned(const char *path)
{
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    g_autofree char *marker_path = g_build_filename(path, MARKER_NAME, NULL);
    int marker = open(marker_path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (marker < 0)
        return;
    if (flock(marker, LOCK_EX | LOCK_NB) == 0)
        remove_tree(path);
    close(marker);
}

static void remove_abandoned(void)
{
    g_autoptr(GDir) parent = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; parent && (name = g_dir_read_name(parent));) {
        if (g_pattern_match_simple("flashlock-??????", name)) {
            g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
            remove_if_abandoned(path);
        }
    }
}

/* The marker gets its name only once it is locked. Without the lock, the folder stays unmarked. */
static int open_marker(int folder)
{
    int marker = openat(folder, "new-marker", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (marker >= 0 && flock(marker, LOCK_EX) == 0)
        renameat(folder, "new-marker", folder, MARKER_NAME);
    return marker;
}

Folder *folder_new(GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, remove_abandoned);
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
    folder->marker = open_marker(descriptor);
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

char *server_trouble(const char *name, const Folder *folder, const char *trouble)
{
    GString *text = g_string_new(trouble);
    if (folder) {
        g_autofree char *line = folder_last_log_line(folder);
        g_autofree char *quote = g_strconcat("The end of its log: ", line, NULL);
        g_string_replace(text, SEE_ITS_LOG, quote, 1);
    }
    g_string_prepend(g_string_prepend_c(text, ' '), name);
    return g_string_free(text, FALSE);
}

void folder_free(Folder *folder)
{
    close(folder->descriptor);
    remove_tree(folder->path);
    close(folder->marker);
    g_free(folder->path);
    g_free(folder->short_path);
    g_free(folder);
}
