#include "process.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wirelag/base/clock.h"

static char scratch[] = "/tmp/wirelag-test-XXXXXX";
static pid_t scratch_owner;

static void must(bool done, const char *what)
{
    if (!done) {
        perror(what);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_dir(void)
{
    if (scratch_owner == 0) {
        must(mkdtemp(scratch) != NULL, scratch);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    static char paths[16][256];
    static size_t next;
    char *path = paths[next++ % WL_COUNT(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", scratch_dir(), name);
    return path;
}

void write_file(const char *path, const void *bytes, size_t len)
{
    FILE *file = fopen(path, "wb");
    must(file != NULL, path);
    must(fwrite(bytes, 1, len, file) == len && fclose(file) == 0, path);
}

char *read_file(const char *path, size_t *len)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return NULL;
    must(fseek(file, 0, SEEK_END) == 0, path);
    const long size = ftell(file);
    must(size >= 0 && fseek(file, 0, SEEK_SET) == 0, path);
    char *text = calloc((size_t)size + 1, 1);
    must(text != NULL, path);
    const size_t got = fread(text, 1, (size_t)size, file);
    fclose(file);
    if (len != NULL)
        *len = got;
    return text;
}

static void nap(void)
{
    wl_poll_until(NULL, 0, wl_now_ns() + 5 * WL_MS);
}

bool wait_for_text(const char *path, const char *text)
{
    for (const int64_t end_ns = wl_now_ns() + 60 * WL_S; wl_now_ns() < end_ns; nap()) {
        char *contents = read_file(path, NULL);
        const bool found = contents != NULL && strstr(contents, text) != NULL;
        free(contents);
        if (found)
            return true;
    }
    return false;
}

static void redirect(int fd, const char *path, int flags)
{
    const int opened = open(path, flags | O_CLOEXEC, 0644);
    must(opened >= 0 && dup2(opened, fd) == fd, path);
}

static void become_shell(const struct process *process, const char *command)
{
    char path[8192];
    const char *inherited = getenv("PATH");
    snprintf(path, sizeof path, "%.*s:%s:/usr/sbin",
             (int)(strlen(WIRELAG_BINARY) - strlen("/wirelag")), WIRELAG_BINARY,
             inherited != NULL ? inherited : "/usr/bin:/bin");
    must(setenv("PATH", path, 1) == 0 && chdir(scratch) == 0 && setsid() >= 0, "setting up");
    /* A test that fails halfway must not leave its programs running. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, process->out_path, O_WRONLY | O_CREAT);
    redirect(STDERR_FILENO, process->err_path, O_WRONLY | O_CREAT);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

struct process process_start(const char *format, ...)
{
    static unsigned started;
    char command[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);

    struct process process;
    started++;
    snprintf(process.out_path, sizeof process.out_path, "%s/.out-%u", scratch_dir(), started);
    snprintf(process.err_path, sizeof process.err_path, "%s/.err-%u", scratch_dir(), started);
    write_file(process.out_path, "", 0);
    write_file(process.err_path, "", 0);
    process.pid = fork();
    must(process.pid >= 0, "fork");
    if (process.pid == 0)
        become_shell(&process, command);
    return process;
}

struct result process_finish(const struct process *process, int signal_number)
{
    if (signal_number != 0)
        kill(process->pid, signal_number);
    int status = 0;
    const int64_t end_ns = wl_now_ns() + 300 * WL_S;
    while (waitpid(process->pid, &status, WNOHANG) == 0) {
        if (wl_now_ns() > end_ns)
            kill(-process->pid, SIGKILL);
        nap();
    }
    return (struct result){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = read_file(process->out_path, NULL),
        .err = read_file(process->err_path, NULL),
    };
}

struct result process_wait(struct process process)
{
    return process_finish(&process, 0);
}

void result_free(struct result *result)
{
    free(result->out);
    free(result->err);
    *result = (struct result){0};
}
