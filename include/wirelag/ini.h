/* INI text, however it was saved: profiles, themes and the config file all come through here. */
#ifndef WIRELAG_INI_H
#define WIRELAG_INI_H

#include "wirelag/error.h"

/* A file compiled into the program; see src/embed.cmake. */
struct wl_embedded {
    const char *name;
    const char *text;
};

#endif
