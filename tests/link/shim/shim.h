/* A preload library that swaps the machine's serial ports for those of support/fake_port.h. */
#pragma once

#include <dlfcn.h>
#include <stdlib.h>

#include "support/fake_port.h"

/* Defines shim_NAME and exports it as NAME, whatever the C library's headers make of that name. */
#define INTERCEPT(type, name, parameters)       \
    type shim_##name parameters __asm__(#name); \
    type shim_##name parameters

/* The function that shim_NAME stands in front of. */
#define REAL(name) (__extension__(__typeof__(&shim_##name)) dlsym(RTLD_NEXT, #name))

static inline const char *shim_root(void)
{
    const char *root = getenv(FAKE_ROOT_VARIABLE);
    return root != NULL ? root : "/nonexistent";
}
