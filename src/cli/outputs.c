#include "wirelag/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The options that name a file. The first so many are the outputs that are written here. */
static const char *const files[] = {"svg",      "html",       "perfetto", "junit", "output",
                                    "log-file", "input-file", "like",     "keys",  "profile"};
enum { OUTPUTS = 4, SESSION = 6 /* which fails as it does when it is an operand */ };

bool wl_output_is_printed(const struct wl_args *args, const char *option)
{
    const char *path = wl_arg_text(args, option);
    return path != NULL && strcmp(path, "-") == 0;
}

/* Returns the last part of the path. */
static const char *split_path(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

/* Also true of two names for a file that does not exist yet. */
static bool is_one_file(const char *path, const char *other)
{
    char folder[PATH_MAX];
    char other_folder[PATH_MAX];
    if (access(path, F_OK) == 0)
        return wl_same_file(path, strcmp(other, "-") == 0 ? "/dev/stdin" : other);
    return strcmp(split_path(path, folder), split_path(other, other_folder)) == 0 &&
           wl_same_file(folder, other_folder);
}

bool wl_is_special_file(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode);
}

static enum wl_status validate(const struct wl_args *args, size_t index, const char *path,
                               struct wl_error *err)
{
    const char *other = NULL;
    if (wl_is_standard_stream(path))
        return wl_fail(err, WL_ERR_FILE,
                       "the output is redirected to %s too; give --%s another name", path,
                       files[index]);
    for (size_t i = 0; (other = wl_arg_operand(args, i)) != NULL; i++)
        if (is_one_file(path, other))
            return wl_fail(err, WL_ERR_FILE, "%s is the session itself; give --%s another name",
                           path, files[index]);
    for (size_t i = index + 1; i < WL_COUNT(files); i++)
        if ((other = wl_arg_text(args, files[i])) != NULL && is_one_file(path, other))
            return wl_fail(err, i == SESSION ? WL_ERR_FILE : WL_ERR_USAGE,
                           "--%s and --%s name the same file, %s", files[index], files[i], path);
    if (wl_is_special_file(path))
        return WL_OK;
    if (access(path, F_OK) == 0 && !wl_arg_flag(args, "force"))
        return wl_fail(err, WL_ERR_FILE, "%s exists; add --force to replace it", path);
    struct wl_replacement trial;
    const int fd = wl_replacement_open(&trial, path);
    if (fd < 0)
        return wl_fail(err, WL_ERR_FILE, "cannot write %s: %s", path, strerror(errno));
    close(fd);
    wl_replacement_discard(&trial);
    return WL_OK;
}

enum wl_status wl_outputs_validate(const struct wl_args *args, struct wl_error *err)
{
    enum wl_status status = WL_OK;
    for (size_t i = 0; i < OUTPUTS && status == WL_OK; i++)
        if (wl_arg_text(args, files[i]) != NULL && !wl_output_is_printed(args, files[i]))
            status = validate(args, i, wl_arg_text(args, files[i]), err);
    return status;
}

bool wl_output_open(struct wl_output *output, const struct wl_args *args, const char *option,
                    enum wl_status *status, struct wl_error *err)
{
    const char *path = wl_arg_text(args, option);
    *output = (struct wl_output){.file = stdout, .path = path};
    if (*status != WL_OK || path == NULL)
        return false;
    if (wl_output_is_printed(args, option))
        return true;
    const int fd = wl_is_special_file(path) ? open(path, O_WRONLY | O_NOCTTY)
                                            : wl_replacement_open(&output->replacement, path);
    if (fd >= 0 && (output->file = fdopen(fd, "w")) != NULL)
        return true;
    *status = wl_fail(err, WL_ERR_FILE, "cannot write %s: %s", path, strerror(errno));
    wl_replacement_discard(&output->replacement);
    return false;
}

enum wl_status wl_output_close(struct wl_output *output, enum wl_status status,
                               struct wl_error *err)
{
    if (output->file == stdout)
        return status;
    if (status == WL_OK && output->replacement.draft[0] != '\0' &&
        (fsync(fileno(output->file)) != 0 || !wl_replacement_commit(&output->replacement)))
        status = wl_fail(err, WL_ERR_FILE, "%s", strerror(errno));
    fclose(output->file);
    wl_replacement_discard(&output->replacement);
    return status == WL_OK ? WL_OK : wl_fail(err, status, "%s: %s", output->path, err->text);
}
