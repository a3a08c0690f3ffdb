/* The smallest embedding: train a model, and save it.
 *
 *     cc minimal.c $(pkg-config --cflags --libs pinwheel) -o minimal && ./minimal
 */
#include <pinwheel/pinwheel.h>
#include <stdio.h>

int main(void) {
    g_autoptr(GError) error = NULL;
    PwOptions options = {.parameters = (const char *[]){"cortex_density=16", NULL}};
    g_autoptr(PwSimulation) sim = pw_simulation_open("gcal", &options, &error);
    if (!sim || !pw_simulation_run(sim, 20 * PW_TIME_UNIT, &error) ||
        !pw_simulation_save(sim, "minimal.h5", &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    return 0;
}
