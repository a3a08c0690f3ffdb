/* The table of options, and reading a command line against it. */
#include "cli.h"

#include <getopt.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *value; /* what it takes, or NULL */
    const char *doc;
    char letter;
} Option;

static const Option options[OPT_COUNT] = {
    [OPT_UNTIL] = {"until", "T", "run up to and including time T", 0},
    [OPT_FOR] = {"for", "T", "run for T more", 0},
    [OPT_STATE_OUTPUT] = {"output", "STATE.h5", "save the state here", 'o'},
    [OPT_MAPS_OUTPUT] = {"output", "MAPS.h5", "write the maps here", 'o'},
    [OPT_FIGURE_OUTPUT] = {"output", "FIGURE", "draw here: a .png, .pdf or .svg file", 'o'},
    [OPT_PARAMETER] = {"parameter", "NAME=VALUE", "set a parameter of the model", 'p'},
    [OPT_THREADS] = {"threads", "N", "threads in each rank (default: its share of CPUs)", 0},
    [OPT_KERNEL] = {"kernel", "NAME", "auto (default), reference, avx2, avx512 or blas", 0},
    [OPT_PLACEMENT] = {"placement", "split|whole", "cut up sheets (default), or deal projections",
                       0},
    [OPT_DEVICES] = {"devices", "LIST", "accelerators to use, such as 0,1 or auto", 0},
    [OPT_NO_EARLY] = {"no-early", NULL, "start no projection before its input is due", 0},
    [OPT_NO_PRUNING] = {"no-pruning", NULL, "compute even the responses that cannot matter", 0},
    [OPT_LOAD] = {"load", "FILE.h5[:GROUP]", "start the model from the arrays found there", 0},
    [OPT_INPUT] = {"input", "SHEET=FILE.h5:DATASET", "present these frames, in order", 0},
    [OPT_RECORD] = {"record", "SHEET[@PERIOD]", "keep every activation, or one a period", 0},
    [OPT_MEASURE] = {"measure", "PROTOCOL@PERIOD", "take maps on the way", 0},
    [OPT_RESUME] = {"resume", NULL, "continue from the -o file if it exists", 0},
    [OPT_CHECKPOINT_EVERY] = {"checkpoint-every", "T", "save at each multiple of T", 0},
    [OPT_MAX_WALL] = {"max-wall", "DURATION", "save and stop within 90s, 1h30m, 12:00:00, ...", 0},
    [OPT_FORCE] = {"force", NULL, "replace files that are in the way", 0},
    [OPT_REPORT] = {"report", "FILE.json", "write each rank's time, memory and traffic", 0},
    [OPT_TRACE] = {"trace", "FILE.json", "write each rank's timeline, for Perfetto", 0},
    [OPT_RANKS] = {"ranks", "N", "forecast for N ranks (default: those running)", 0},
    [OPT_EXPAND] = {"expand", NULL, "print the flat model instead", 0},
    [OPT_JSON] = {"json", NULL, "print JSON", 0},
    [OPT_TOLERANCE] = {"tolerance", "X", "the relative error to allow (default: 0)", 0},
    [OPT_SHEET] = {"sheet", "NAME", "read this sheet, not the protocol's own", 0},
    [OPT_AFFERENT] = {"afferent", NULL, "read the sheet's input, before any settling", 0},
    [OPT_SET] = {"set", "NAME=VALUE", "set a parameter of the protocol", 0},
    [OPT_AREA] = {"area", "A", "take only the central square of width A", 0},
    [OPT_AGAINST] = {"against", "MAPS.h5", "give the stability against another map", 0},
    [OPT_PLUGIN] = {"plugin", "FILE.so", "load your own patterns, rules and the like", 0},
    [OPT_QUIET] = {"quiet", NULL, "show warnings and errors, but no progress", 'q'},
    [OPT_HELP] = {"help", NULL, "show this help", 'h'},
};

/* getopt_long gives a letter as itself, so long options come after all of those. */
enum { FIRST_LONG = 256, OPERAND = 1 };

const char *option_name(OptionId id) {
    return options[id].name;
}

bool given(const Call *call, OptionId id) {
    return call->values[id] != NULL;
}

const char *value_of(const Call *call, OptionId id) {
    return given(call, id) ? call->values[id]->pdata[call->values[id]->len - 2] : NULL;
}

const char *const *values_of(const Call *call, OptionId id) {
    static const char *const none[] = {NULL};
    return given(call, id) ? (const char *const *)call->values[id]->pdata : none;
}

void call_clear(Call *call) {
    for (int id = 0; id < OPT_COUNT; id++)
        g_clear_pointer(&call->values[id], g_ptr_array_unref);
}

static OptionId identify(const Command *command, int code) {
    for (const OptionId *id = command->options; *id && code; id++)
        if (code == FIRST_LONG + (int)*id || code == options[*id].letter)
            return *id;
    return OPT_END;
}

static bool needs_value(OptionId id, GError **error) {
    return refuse(error, "--%s needs a value: %s", options[id].name, options[id].value);
}

static bool add_value(Call *call, OptionId id, char *value, GError **error) {
    /* An unset shell variable leaves an option empty, or makes it swallow the next. */
    if (options[id].value && (!*value || g_str_has_prefix(value, "--")))
        return needs_value(id, error);
    if (!given(call, id)) {
        call->values[id] = g_ptr_array_new();
        g_ptr_array_add(call->values[id], NULL);
    }
    g_ptr_array_insert(call->values[id], (int)call->values[id]->len - 1,
                       options[id].value ? value : "");
    return true;
}

static bool add_operand(Call *call, const char *word, GError **error) {
    if (g_str_has_prefix(word, "\u2013") || g_str_has_prefix(word, "\u2014"))
        return refuse(error, "'%s' begins with a typographic dash; options begin with --", word);
    for (size_t i = 0; i < G_N_ELEMENTS(call->operands) && call->command->operands[i]; i++)
        if (!call->operands[i]) {
            call->operands[i] = word;
            return *word ||
                   refuse(error, "an empty argument stands for %s", call->command->operands[i]);
        }
    return refuse(error, "unexpected argument '%s'%s", word,
                  strchr(word, '=') ? "; each NAME=VALUE is one word, after an option of its own"
                                    : "");
}

static bool refuse_option(const Command *command, const char *word, GError **error) {
    OptionId known = identify(command, optopt);
    if (known)
        return refuse(error, "--%s takes no value", options[known].name);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const OptionId *id = command->options; *id; id++)
        g_ptr_array_add(names, g_strconcat("--", options[*id].name, NULL));
    g_ptr_array_add(names, NULL);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    pw_name_index("option", name, (const char *const *)names->pdata, error);
    return false;
}

static bool read_words(Call *call, int argc, char **argv, GError **error) {
    struct option table[OPT_COUNT + 1] = {0}, *entry = table;
    /* Operands come back in their order, and a missing value as a colon. */
    g_autoptr(GString) letters = g_string_new("-:");
    for (const OptionId *id = call->command->options; *id; id++) {
        const Option *option = &options[*id];
        *entry++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_LONG + (int)*id};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    bool ok = true;
    while (ok) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters->str, table, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            ok = add_operand(call, optarg, error);
        else if (code == ':')
            ok = needs_value(identify(call->command, optopt), error);
        else if (code == '?')
            ok = refuse_option(call->command, word, error);
        else
            ok = add_value(call, identify(call->command, code), optarg, error);
    }
    for (int i = optind; ok && i < argc; i++)
        ok = add_operand(call, argv[i], error);
    return ok;
}

bool call_parse(Call *call, int argc, char **argv, GError **error) {
    const Command *command = call->command;
    if (!read_words(call, argc, argv, error))
        return false;
    for (int i = 0; i < command->required && !given(call, OPT_HELP); i++)
        if (!call->operands[i])
            return refuse(error, "%s needs %s: pinwheel %s %s", command->name, command->operands[i],
                          command->name, command->usage);
    return true;
}

char *command_help(const Command *command) {
    GString *help = g_string_new(NULL);
    g_string_printf(help, "Usage: pinwheel %s %s [OPTION]...\n\n%s.\n\nOptions:\n", command->name,
                    command->usage, command->summary);
    for (const OptionId *id = command->options; *id; id++) {
        const Option *option = &options[*id];
        char letter[] = {'-', option->letter, ',', '\0'};
        g_autofree char *form = g_strjoin(" ", option->name, option->value, NULL);
        g_string_append_printf(help, "  %3s --%-28s %s\n", option->letter ? letter : "", form,
                               option->doc);
    }
    g_string_append_printf(help, "\nExamples:\n%s", command->examples);
    return g_string_free(help, FALSE);
}
