#include "world/real/zookeeper/private_server.h"

#include "world/real/process/port.h"
#include "world/real/process/startup.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define JAR "/usr/share/java/zookeeper.jar"
#define LOOK_EVERY (20 * MILLISECOND)
#define LONGEST_START MINUTE

enum { TICKS_IN_A_SESSION = 20 }; /* a session expires up to one tick late */

struct PrivateZookeeper {
    Folder *folder;
    int reservation; /* a socket that keeps the port from being given to anybody else */
    struct sockaddr_in address;
    Process *process;
};

bool private_zookeeper_is_installed(GError **error)
{
    g_autofree char *java = g_find_program_in_path("java");
    if (java && g_file_test(JAR, G_FILE_TEST_EXISTS))
        return true;
    return no_answer(error,
                     "there is no ZooKeeper server to start: %s is missing. Install the package "
                     "zookeeper, or name a running one with --zookeeper HOST:PORT",
                     java ? JAR : "java");
}

static bool reserve_port(PrivateZookeeper *server, GError **error)
{
    server->reservation = port_reserve(&server->address);
    if (server->reservation < 0 ||
        setsockopt(server->reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0)
        return no_answer(error, "cannot get a port on 127.0.0.1 for ZooKeeper (%s)",
                         g_strerror(errno));
    return true;
}

static bool configure(const PrivateZookeeper *server, int timeout_ms, GError **error)
{
    g_autofree char *path = g_build_filename(server->folder->path, "zoo.cfg", NULL);
    g_autofree char *text =
        g_strdup_printf("dataDir=./data\n"
                        "clientPortAddress=127.0.0.1\n"
                        "clientPort=%d\n"
                        "clientPortListenBacklog=4096\n"
                        "maxClientCnxns=0\n"
                        "tickTime=%d\n"
                        "minSessionTimeout=%d\n"
                        "maxSessionTimeout=%d\n"
                        "admin.enableServer=false\n"
                        "4lw.commands.whitelist=isro\n"
                        "forceSync=no\n"
                        "preAllocSize=1024\n",
                        ntohs(server->address.sin_port), MAX(timeout_ms / TICKS_IN_A_SESSION, 1),
                        timeout_ms, timeout_ms);
    if (g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        return true;
    return no_answer(error, "cannot write in %s. Set TMPDIR to a folder with room",
                     server->folder->path);
}

static bool launch(PrivateZookeeper *server, GError **error)
{
    int log = folder_open_log(server->folder, error);
    if (log < 0)
        return false;
    static const char class_path[] = JAR ":/usr/share/java/slf4j-simple.jar";
    const char *arguments[] = {
        "java",
        "-XX:+UseSerialGC", /* these two start sooner */
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData", /* which would leave a file in /tmp */
        "-Djava.io.tmpdir=.",
        "-Djava.net.preferIPv4Stack=true",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
        "-Dzookeeper.jmx.log4j.disable=true",
        "-cp",
        class_path,
        "org.apache.zookeeper.server.ZooKeeperServerMain",
        "./zoo.cfg",
        NULL,
    };
    server->process = process_start(
        &(Launch){
            .arguments = arguments, .folder = server->folder->path, .output = log, .errors = log},
        error);
    close(log);
    return server->process;
}

/* It listens before it serves, and says "rw" to this question only once it does. */
static bool is_serving(const void *context)
{
    const PrivateZookeeper *server = context;
    struct pollfd probe = {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), POLLIN, 0};
    if (probe.fd < 0)
        return false;
    char answer[2] = {0};
    bool answered =
        connect(probe.fd, (const struct sockaddr *)&server->address, sizeof server->address) == 0 &&
        send(probe.fd, "isro", 4, MSG_NOSIGNAL) == 4 && poll(&probe, 1, 250) > 0 &&
        read(probe.fd, answer, sizeof answer) > 0;
    close(probe.fd);
    return answered && memcmp(answer, "rw", sizeof answer) == 0;
}

static bool await(const PrivateZookeeper *server, GError **error)
{
    Startup startup = {"ZooKeeper",    "--zookeeper HOST:PORT",
                       server->folder, server->process,
                       LOOK_EVERY,     LONGEST_START};
    return startup_await(&startup, is_serving, server, error);
}

PrivateZookeeper *private_zookeeper_new(Micros session_timeout, GError **error)
{
    PrivateZookeeper *server = g_new0(PrivateZookeeper, 1);
    server->folder = reserve_port(server, error) ? folder_new(error) : NULL;
    if (server->folder && configure(server, (int)(session_timeout / MILLISECOND), error) &&
        launch(server, error) && await(server, error))
        return server;
    private_zookeeper_free(server);
    return NULL;
}

Label private_zookeeper_hosts(const PrivateZookeeper *server)
{
    return label_printf("127.0.0.1:%d", ntohs(server->address.sin_port));
}

const Folder *private_zookeeper_folder(const PrivateZookeeper *server)
{
    return server ? server->folder : NULL;
}

void private_zookeeper_free(PrivateZookeeper *server)
{
    g_clear_pointer(&server->process, process_free);
    g_clear_pointer(&server->folder, folder_free);
    if (server->reservation >= 0)
        close(server->reservation);
    g_free(server);
}
