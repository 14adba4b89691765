#include "cli/destination.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, READER_POLL_US = 20000 };

static bool same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_open_as(const struct stat *status, FILE *stream)
{
    struct stat open_status;
    return fstat(fileno(stream), &open_status) == 0 && same_file(status, &open_status);
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static char *past_links(const char *path)
{
    char *target = g_strdup(path);
    for (int i = 0; i < MOST_LINKS; i++) {
        g_autofree char *link = g_file_read_link(target, NULL);
        if (!link)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return target;
}

static char *temporary_in(const char *folder)
{
    return g_build_filename(folder, ".flashlock-XXXXXX", NULL);
}

/* Only making a file tells: permissions say nothing of a read-only disk, or of /proc. */
static bool can_create_in(const char *folder)
{
    interrupt_catch(); /* or a signal could leave this file behind, or the one written later */
    g_autofree char *probe = temporary_in(folder);
    int descriptor = g_mkstemp(probe);
    return descriptor >= 0 && close(descriptor) == 0 && unlink(probe) == 0;
}

static bool refuse_path(const char *path, GError **error)
{
    return bad_input(error, "cannot write %s: %s; choose a place that you can write to", path,
                     g_strerror(errno));
}

bool destination_check(Destination *destination, const char *path, GError **error)
{
    struct stat status;
    bool is_dash = strcmp(path, "-") == 0, exists = !is_dash && stat(path, &status) == 0;
    if (!is_dash && !exists && errno != ENOENT)
        return refuse_path(path, error);
    if (g_str_has_suffix(path, "/") || (exists && S_ISDIR(status.st_mode)))
        return bad_input(error, "%s is a folder; name a file in it", path);

    bool may_be_ours = exists && !S_ISCHR(status.st_mode);
    if (is_dash || (may_be_ours && (is_open_as(&status, stdout) || is_open_as(&status, stderr)))) {
        FILE *stream = is_dash || is_open_as(&status, stdout) ? stdout : stderr;
        *destination = (Destination){DESTINATION_STREAM, g_strdup(path), stream};
        return true;
    }
    if (exists && access(path, W_OK) != 0)
        return refuse_path(path, error);
    if (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode))) {
        *destination = (Destination){DESTINATION_DEVICE, g_strdup(path), NULL};
        return true;
    }
    if (exists && !S_ISREG(status.st_mode))
        return bad_input(error, "%s is a disk or a socket; name a file", path);

    *destination = (Destination){DESTINATION_FILE, past_links(path), NULL};
    g_autofree char *folder = g_path_get_dirname(destination->path);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return bad_input(error, "cannot write %s: there is no folder %s; make it first", path,
                         folder);
    return can_create_in(folder) || refuse_path(path, error);
}

bool destination_check_new(Destination *destination, const char *folder, const char *stem,
                           GError **error)
{
    *destination = (Destination){DESTINATION_NEW_FILE, g_build_filename(folder, stem, NULL), NULL};
    struct stat status;
    if (can_create_in(lstat(folder, &status) == 0 ? folder : "."))
        return true;
    return bad_input(error,
                     "cannot write a report under %s/: %s; run from another folder, or name a "
                     "file with --out",
                     folder, g_strerror(errno));
}

static bool both_are_one(const char *one, const char *other)
{
    struct stat first, second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && same_file(&first, &second);
}

bool destination_replaces(const Destination *destination, const char *path)
{
    if (destination->kind != DESTINATION_FILE)
        return false;
    g_autofree char *folder = g_path_get_dirname(destination->path);
    g_autofree char *name = g_path_get_basename(destination->path);
    g_autofree char *other_folder = g_path_get_dirname(path);
    g_autofree char *other_name = g_path_get_basename(path);
    return both_are_one(destination->path, path) ||
           (both_are_one(folder, other_folder) && strcmp(name, other_name) == 0);
}

/* These four fail with errno set. */
static bool write_and_close(int descriptor, const char *text)
{
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!file)
        return false;
    bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}

static bool move_into_place(int descriptor, const char *temporary, const char *path,
                            const char *text)
{
    struct stat earlier;
    bool replaces = stat(path, &earlier) == 0;
    if (descriptor < 0)
        return false;
    if (replaces)
        fchmod(descriptor, earlier.st_mode & 0777);
    if (write_and_close(descriptor, text) && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

/* Whoever creates NAME.part owns NAME, so two runs at once never choose the same. */
static bool write_new_file(Destination *destination, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(destination->path);
    g_autofree char *stem = g_strdup(destination->path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return false;
    for (int number = 1;; number++) {
        g_free(destination->path);
        destination->path = number == 1 ? g_strdup_printf("%s.json", stem)
                                        : g_strdup_printf("%s-%d.json", stem, number);
        g_autofree char *temporary = g_strconcat(destination->path, ".part", NULL);
        int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno == EEXIST)
            continue;
        struct stat status;
        if (descriptor < 0 || lstat(destination->path, &status) != 0)
            return move_into_place(descriptor, temporary, destination->path, text);
        close(descriptor);
        unlink(temporary);
    }
}

/* A pipe waits for its reader, but not past a Ctrl-C. */
static bool write_device(const char *path, const char *text)
{
    for (;;) {
        int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        if (descriptor >= 0)
            return fcntl(descriptor, F_SETFL, 0) == 0 && write_and_close(descriptor, text);
        if (errno != ENXIO || interrupt_requested())
            return false;
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
            return false;
        g_usleep(READER_POLL_US);
    }
}

bool destination_write(Destination *destination, const char *text, GError **error)
{
    if (destination->kind == DESTINATION_STREAM)
        return stream_write(destination->stream, text, error);
    g_autofree char *folder = g_path_get_dirname(destination->path);
    g_autofree char *temporary = temporary_in(folder);
    bool written = false;
    if (destination->kind == DESTINATION_NEW_FILE)
        written = write_new_file(destination, text);
    else if (destination->kind == DESTINATION_DEVICE)
        written = write_device(destination->path, text);
    else
        written = move_into_place(g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666), temporary,
                                  destination->path, text);
    return written || no_answer(error, "cannot write %s: %s; make room, or choose another place",
                                destination->path, g_strerror(errno));
}

bool stream_write(FILE *stream, const char *text, GError **error)
{
    if ((fputs(text, stream) >= 0 && fflush(stream) == 0) || errno == EPIPE)
        return true;
    return no_answer(error, "cannot write to standard %s: %s",
                     stream == stdout ? "output" : "error", g_strerror(errno));
}
