/* The release number, which meson.build holds. */
#include <lineal/status.h>

const char *lineal_version(void) {
    return LINEAL_VERSION;
}
