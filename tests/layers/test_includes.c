/* Holds every source and public header to the table of which folder may use which. */
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/text.h"

enum { NAME_SIZE = 128 };

/* Names stand between spaces. Every folder may also use itself and base. */
static const struct layer {
    const char *folder;
    const char *may_use;
    const char
        *libraries; /* whose headers it may include; a folder that does not list one may not */
} layers[] = {
    {"base", "", " ini.h "},
    {"link", "", " libserialport.h "},
    {"screen", "", " libtsm.h "},
    {"spark", "", ""},
    {"profile", " model ", ""},
    {"model", " spark ", ""},
    {"probe", " link screen profile spark model ", ""},
    {"measure", " link screen profile spark model probe ", ""},
    {"explain", " model screen ", ""},
    {"sim", "", ""},
    {"session", " model ", " csv.h "},
    {"report", " model spark ", " jansson.h "},
    {"telemetry", " model ", " jansson.h mosquitto.h "},
    {"ui", " model screen spark ", " curses.h ncurses.h term.h "},
    {"cli", "", ""},
    {"check", " cli model report ", ""},
    {"run",
     " cli check link screen spark profile model probe measure explain sim session report "
     "telemetry ",
     " jansson.h "},
    {"console", " cli run link screen model session report telemetry ui ", ""},
    {"app", " cli check run console link spark model sim session report telemetry ui ",
     " jansson.h "},
};

struct tree {
    glob_t files;
    char definitions[WL_COUNT(layers)][32768]; /* the functions of each folder's own files */
};

static bool lists(const char *list, const char *name)
{
    char padded[256];
    snprintf(padded, sizeof padded, " %.250s ", name);
    return strstr(list, padded) != NULL;
}

static const struct layer *layer_named(const char *folder)
{
    for (size_t i = 0; i < WL_COUNT(layers); i++)
        if (strcmp(layers[i].folder, folder) == 0)
            return &layers[i];
    return NULL;
}

/* The function that a line at the left margin declares or defines, with its '('. */
static bool function_in(const char *line, char name[NAME_SIZE])
{
    const char *end = strchr(line, '(');
    if (end == NULL || !islower((unsigned char)line[0]))
        return false;
    const char *start = end;
    while (start > line && strchr(" *", start[-1]) == NULL)
        start--;
    snprintf(name, NAME_SIZE, "%.*s(", (int)(end - start), start);
    return strncmp(name, "wl_", 3) == 0;
}

/* A public header belongs to the folder that defines its functions. */
static const struct layer *owner_of(const struct tree *tree, const char *header)
{
    char path[NAME_SIZE * 2];
    snprintf(path, sizeof path, "include/wirelag/%s.h", header);
    char *text = read_file(path, NULL);
    const struct layer *owner = NULL;
    char *rest = text;
    for (const char *line = NULL; owner == NULL && (line = strsep(&rest, "\n")) != NULL;) {
        char name[NAME_SIZE];
        for (size_t i = 0; i < WL_COUNT(layers) && function_in(line, name); i++)
            if (owner == NULL && strstr(tree->definitions[i], name) != NULL)
                owner = &layers[i];
    }
    free(text);
    return owner;
}

static int read_tree(void **state)
{
    struct tree *tree = *state = calloc(1, sizeof *tree);
    require(tree != NULL && chdir(WIRELAG_SOURCE_DIR) == 0);
    require(glob("{src/*/*.[ch],src/*/*/*.[ch],include/wirelag/*.h}", GLOB_BRACE, NULL,
                 &tree->files) == 0);
    for (size_t i = 0; i < tree->files.gl_pathc; i++) {
        char name[NAME_SIZE];
        if (sscanf(tree->files.gl_pathv[i], "src/%127[^/]", name) != 1 || layer_named(name) == NULL)
            continue;
        char *definitions = tree->definitions[layer_named(name) - layers];
        char *text = read_file(tree->files.gl_pathv[i], NULL);
        char *rest = text;
        for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL;)
            if (function_in(line, name))
                wl_text_append(definitions, sizeof tree->definitions[0], "%s", name);
        free(text);
    }
    return 0;
}

static int free_tree(void **state)
{
    struct tree *tree = *state;
    globfree(&tree->files);
    free(tree);
    return 0;
}

static bool allows(const struct tree *tree, const struct layer *layer, const char *line)
{
    char name[NAME_SIZE];
    if (sscanf(line, " # include %*1[\"<]wirelag/%127[^.]", name) == 1) {
        const struct layer *owner = owner_of(tree, name);
        return owner != NULL && (owner == layer || owner == layer_named("base") ||
                                 lists(layer->may_use, owner->folder));
    }
    if (sscanf(line, " # include \"%127[^\"]", name) == 1)
        return strstr(name, "..") == NULL; /* only its own folder is on a library's include path */
    if (sscanf(line, " # include <%127[^>]", name) == 1)
        for (size_t i = 0; i < WL_COUNT(layers); i++)
            if (lists(layers[i].libraries, name))
                return lists(layer->libraries, name);
    return true;
}

static size_t count_faults(const struct tree *tree, const char *path, const struct layer *layer)
{
    if (layer == NULL) {
        print_error("%s: belongs to no folder in the table\n", path);
        return 1;
    }
    char *text = read_file(path, NULL);
    require(text != NULL);
    size_t faults = 0;
    char *rest = text;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) != NULL;) {
        if (!allows(tree, layer, line)) {
            print_error("%s: %s may not %s\n", path, layer->folder, line);
            faults++;
        }
    }
    free(text);
    return faults;
}

TEST(each_file_includes_only_what_its_folder_may_use)
{
    const struct tree *tree = *state;
    size_t faults = 0;
    for (size_t i = 0; i < tree->files.gl_pathc; i++) {
        const char *path = tree->files.gl_pathv[i];
        char name[NAME_SIZE];
        if (sscanf(path, "src/%127[^/]", name) == 1)
            faults += count_faults(tree, path, layer_named(name));
        else if (sscanf(path, "include/wirelag/%127[^.]", name) == 1)
            faults += count_faults(tree, path, owner_of(tree, name));
    }
    assert_true(tree->files.gl_pathc > WL_COUNT(layers));
    assert_int_equal(faults, 0);
}

TEST(the_rule_refuses_what_it_should)
{
    const struct layer *model = layer_named("model");
    assert_true(allows(*state, model, "#include \"wirelag/spark.h\""));
    assert_true(allows(*state, model, "#include \"wirelag/clock.h\""));
    assert_true(allows(*state, model, "#include <math.h>"));
    assert_false(allows(*state, model, "#include \"wirelag/link.h\""));
    assert_false(allows(*state, model, "#  include <wirelag/screen.h>"));
    assert_false(allows(*state, model, "#include \"wirelag/unlisted.h\""));
    assert_false(allows(*state, model, "#include \"../ui/view.h\""));
    assert_false(allows(*state, model, "#include <curses.h>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_includes_only_what_its_folder_may_use),
        cmocka_unit_test(the_rule_refuses_what_it_should),
    };
    return cmocka_run_group_tests(tests, read_tree, free_tree);
}
