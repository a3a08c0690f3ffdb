#include "model/precision.h"

#include "model/declared.h"

#define NAME "precision"
#define WORDS PW_WORDS("single", "half")

static bool is_word(const PwNode *node, const char *word) {
    return node && node->text && g_ascii_strcasecmp(node->text, word) == 0;
}

/* Whether a file has `precision: half`, where `half` is no other parameter. */
static bool is_shorthand(const PwNode *declarations, const PwNode *own) {
    return (is_word(own, "single") || is_word(own, "half")) &&
           !pw_node_get(declarations, own->text);
}

void pw_precision_declare(PwNode *declarations, PwNode *settings) {
    const PwNode *own = pw_node_get(declarations, NAME);
    /* Asking for the default must leave the model's text as it is, for --resume to know it. */
    if (!own && is_word(pw_node_get(settings, NAME), "single"))
        pw_node_remove(settings, NAME);
    if (own ? !is_shorthand(declarations, own) : !pw_node_get(settings, NAME))
        return;
    PwNode *declaration = pw_node_new_like(declarations, PW_NODE_MAP);
    pw_node_set(declaration, "default", own ? pw_node_copy(own) : pw_node_new_text("single"));
    pw_node_set(declaration, "type", pw_node_new_text(NAME));
    pw_node_set(declarations, NAME, declaration);
}

static int read_word(const PwNode *node, GError **error) {
    return pw_node_keyword(node, NAME, WORDS, error);
}

static bool is_built_in(const PwDeclared *declared) {
    return declared && is_word(pw_node_given(declared->node, "type"), NAME);
}

bool pw_precision_read(PwParameters *parameters, bool *half, GError **error) {
    PwDeclared *declared = pw_parameters_find(parameters, NAME);
    if (!is_built_in(declared))
        return true;
    const int word = read_word(declared->value, error);
    *half = word > 0;
    if (!declared->decides)
        declared->decides = g_strdup("how weights are stored");
    return word >= 0;
}

bool pw_precision_keep(const PwParameters *parameters, bool half, PwNode *settings,
                       GError **error) {
    const PwNode *setting = pw_node_get(settings, NAME);
    const PwDeclared *declared = pw_parameters_find(parameters, NAME);
    if (!setting || (declared && !is_built_in(declared)))
        return true;
    const int word = read_word(setting, error);
    if (word >= 0 && word != half)
        return pw_node_error(setting, error,
                             "'" NAME "' cannot change in a model that has started; --load "
                             "starts a model from a file of either precision");
    pw_node_remove(settings, NAME);
    return word >= 0;
}
