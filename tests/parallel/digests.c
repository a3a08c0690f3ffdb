/* Prints the digests of many runs from one launch, since starting MPI takes longer than they do.
 *
 *     digests JOBS
 *
 * Each line of JOBS has, between tabs: the time to run until, threads, kernel, placement, flags
 * (any of no-early and no-pruning), the model, and any NAME=VALUE. */
#include "comm/comm_mpi.h"
#include "io/digest.h"
#include "model/model.h"

#include <stdio.h>
#include <string.h>

static char *run_job(PwComm *comm, char **words, GError **error) {
    PwTime until;
    if (g_strv_length(words) < 6 || !pw_time_from_double(g_ascii_strtod(words[0], NULL), &until)) {
        pw_bad_input(error, "malformed job");
        return NULL;
    }
    PwEngineOptions options = {
        .threads = (int)g_ascii_strtoll(words[1], NULL, 10),
        .kernel = words[2],
        .placement = g_str_equal(words[3], "whole") ? PW_PLACEMENT_WHOLE : PW_PLACEMENT_SPLIT,
        .no_early = strstr(words[4], "no-early"),
        .no_pruning = strstr(words[4], "no-pruning"),
    };
    g_autoptr(PwModel) model = pw_model_read_file(words[5], (const char *const *)words + 6, error);
    g_autoptr(PwEngine) engine = model ? pw_engine_new(model, comm, &options, error) : NULL;
    return engine && pw_engine_run(engine, until, NULL, error) ? pw_digest(engine, error) : NULL;
}

static bool run_jobs(const char *path) {
    g_autoptr(PwComm) comm = pw_comm_new(MPI_COMM_WORLD);
    g_autofree char *text = NULL;
    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, "\t", 0);
        g_autoptr(GError) error = NULL;
        g_autofree char *digest = run_job(comm, words, &error);
        if (pw_comm_rank(comm) == 0)
            printf(digest ? "%s\n" : "error: %s\n", digest ? digest : error->message);
    }
    return true;
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    bool done = run_jobs(argv[1]);
    MPI_Finalize();
    return done ? 0 : 2;
}
