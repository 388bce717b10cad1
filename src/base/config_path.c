/* The user's home folder, and the config folder by the XDG base directory rules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wirelag/ini.h"

bool wl_config_path(const char *relative, char out[WL_PATH_SIZE])
{
    const char *base = getenv("XDG_CONFIG_HOME");
    const char *middle = "";
    if (base == NULL || base[0] != '/') { /* the rules say to pass over a relative one */
        base = getenv("HOME");
        middle = "/.config";
    }
    if (base == NULL || base[0] == '\0')
        return false;
    return snprintf(out, WL_PATH_SIZE, "%s%s/wirelag/%s", base, middle, relative) < WL_PATH_SIZE;
}

bool wl_config_find(const char *folder, const char *name, char out[WL_PATH_SIZE])
{
    char relative[WL_PATH_SIZE];
    return strchr(name, '/') == NULL &&
           snprintf(relative, sizeof relative, "%s/%s.ini", folder, name) < WL_PATH_SIZE &&
           wl_config_path(relative, out) && access(out, F_OK) == 0;
}

bool wl_path_expand(const char *path, char *out, size_t size)
{
    const char *home = strncmp(path, "~/", 2) == 0 ? getenv("HOME") : NULL;
    const int len = home != NULL ? snprintf(out, size, "%s%s", home, path + 1)
                                 : snprintf(out, size, "%s", path);
    return (size_t)len < size;
}
