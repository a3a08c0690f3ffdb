/* Takes the place of target.c in a build without offloading. */
#include "device/target.h"

const PwTarget *pw_openmp_target(void) {
    return NULL;
}
