#include "open_editor.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/fake_port.h"
#include "support/unit.h"

/* Longer than any of the editors waits to tell Escape from Alt. */
enum { PAUSE_MS = 500 };
enum { PATIENCE_MS = 60000, LOOK_MS = 100 };

static const char file_name[] = "text.txt";

static bool was_saved(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && info.st_mtime != 0 && info.st_size > 0;
}

/* Moves what has come within the time to another descriptor, or drops it if that is -1. */
static bool pass_on(int from, int to, int timeout_ms)
{
    char bytes[4096];
    if (poll(&(struct pollfd){from, POLLIN, 0}, 1, timeout_ms) != 1)
        return false;
    const ssize_t len = read(from, bytes, sizeof bytes);
    return len > 0 && (to < 0 || write(to, bytes, (size_t)len) == len);
}

static void wait_for_silence(int editor)
{
    while (pass_on(editor, -1, PAUSE_MS))
        continue;
}

static void press(int editor, const char *keys)
{
    while (keys != NULL && *keys != '\0') {
        const size_t len = strcspn(keys, ",");
        if (write(editor, keys, len) < 0)
            return;
        wait_for_silence(editor);
        keys += len + (keys[len] == ',');
    }
}

/* An editor may be silent for long after its first bytes, so this waits for the text itself. */
static void wait_for_first_screen(int editor, const char *text)
{
    static char drawn[65536];
    enum { TELLING_BYTES = 4 };
    size_t len = 0;
    while (memmem(drawn, len, text, TELLING_BYTES) == NULL) {
        if (poll(&(struct pollfd){editor, POLLIN, 0}, 1, PATIENCE_MS) != 1)
            return;
        const ssize_t got = read(editor, drawn + len, sizeof drawn - len);
        if (got <= 0)
            return;
        len += (size_t)got;
    }
    wait_for_silence(editor);
}

static void become_editor(const struct editor_setup *setup)
{
    char command[512];
    snprintf(command, sizeof command,
             "exec env -i PATH=\"$PATH\" HOME=$PWD TMPDIR=$PWD TERM=xterm LANG=C.UTF-8 %s %s",
             setup->command, file_name);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

/* The run begins once the file `ready` exists, and leaves the file `done`. */
static void relay(const struct editor_setup *setup, int line)
{
    const struct winsize size = {.ws_col = setup->columns > 0 ? (uint16_t)setup->columns : 80,
                                 .ws_row = setup->columns > 0 ? (uint16_t)setup->rows : 24};
    int editor = -1;
    write_file(file_name, setup->text, strlen(setup->text));
    utimensat(AT_FDCWD, file_name, (struct timespec[2]){0}, 0);
    const pid_t pid = forkpty(&editor, NULL, NULL, &size);
    if (pid < 0)
        abort();
    if (pid == 0)
        become_editor(setup);
    wait_for_first_screen(editor, setup->text);
    press(editor, setup->before);

    write_file("ready", "", 0);
    struct pollfd ends[] = {{line, POLLIN, 0}, {editor, POLLIN, 0}};
    while (poll(ends, WL_COUNT(ends), LOOK_MS) > 0 || access("done", F_OK) != 0) {
        if ((ends[1].revents & POLLHUP) != 0)
            break;
        pass_on(line, editor, 0);
        pass_on(editor, line, 0);
    }

    wait_for_silence(editor);
    press(editor, setup->save);
    for (int waited_ms = 0; waited_ms < PATIENCE_MS && !was_saved(file_name); waited_ms += LOOK_MS)
        poll(NULL, 0, LOOK_MS);
    wait_for_silence(editor);
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

struct open_editor open_editor_start(const struct editor_setup *setup, const char *options)
{
    static unsigned started;
    struct open_editor editor;
    snprintf(editor.folder, sizeof editor.folder, "editor-%u", ++started);
    const char *folder = scratch_path(editor.folder);
    require(mkdir(folder, 0700) == 0);

    /* The relay holds the port too, so that the line stays up before and after the run. */
    const struct fake_pty line = fake_pty_open();
    const int port = open(line.path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios modes;
    require(port >= 0 && tcgetattr(port, &modes) == 0);
    cfmakeraw(&modes);
    require(tcsetattr(port, TCSANOW, &modes) == 0);

    editor.relay = fork();
    require(editor.relay >= 0);
    if (editor.relay == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (chdir(folder) == 0)
            relay(setup, line.master);
        _exit(0);
    }
    close(port);
    close(line.master);
    editor.run = process_start("cd %s && trap 'touch done' EXIT && until [ -e ready ]; do sleep "
                               "0.2; done; wirelag run --port %s --json --trace -o session.csv %s",
                               editor.folder, line.path, options);
    return editor;
}

struct result open_editor_finish(const struct open_editor *editor, char **saved)
{
    char name[64];
    const struct result result = process_wait(editor->run);
    snprintf(name, sizeof name, "%s/done", editor->folder);
    write_file(scratch_path(name), "", 0); /* a run that was killed has not left it */
    waitpid(editor->relay, NULL, 0);
    snprintf(name, sizeof name, "%s/%s", editor->folder, file_name);
    *saved = was_saved(scratch_path(name)) ? read_file(scratch_path(name), NULL) : NULL;
    return result;
}
