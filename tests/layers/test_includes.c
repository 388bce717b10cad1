/* Holds every source and public header to the table of which folder may use which. */
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/process.h"
#include "support/unit.h"
#include "wirelag/base/text.h"

enum { NAME_SIZE = 128 };

/* Names stand between spaces. Every folder may also use itself and base. */
static const struct layer {
    const char *folder;
    const char *may_use;
    const char
        *libraries; /* whose headers it may include; a folder that does not list one may not */
} layers[] = {
    {"base", "", " ini.h magic.h uchardet.h "},
    {"link", "", " libserialport.h libtelnet.h "},
    {"screen", "", " libtsm.h "},
    {"spark", "", ""},
    {"profile", " model ", ""},
    {"model", " spark ", ""},
    {"stats", " model ", ""},
    {"diagnosis", " model stats ", ""},
    {"timing", " screen model ", ""},
    {"probe", " link screen profile spark model stats timing ", ""},
    {"measure", " link screen profile spark model timing probe ", ""},
    {"explain", " model stats screen ", " curses.h "},
    {"sim", "", ""},
    {"session", " model ", " csv.h "},
    {"report", " model stats diagnosis spark ", " jansson.h "},
    {"telemetry", " model stats ", " jansson.h mosquitto.h "},
    {"ui", " model stats diagnosis screen spark ", " curses.h ncurses.h term.h "},
    {"cli", "", ""},
    {"check", " cli model stats diagnosis report ", ""},
    {"run",
     " cli check link screen spark profile model probe measure explain sim session report "
     "stats diagnosis telemetry ",
     " jansson.h "},
    {"console", " cli run link screen model stats diagnosis session report telemetry ui ", ""},
    {"app",
     " cli check run console link spark model stats diagnosis sim session report telemetry ui ",
     " jansson.h "},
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

static bool allows(const struct layer *layer, const char *line)
{
    char name[NAME_SIZE];
    if (sscanf(line, " # include %*1[\"<]wirelag/%127[^/]", name) == 1) {
        const struct layer *owner = layer_named(name);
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

static size_t count_faults(const char *path, const struct layer *layer)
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
        if (!allows(layer, line)) {
            print_error("%s: %s may not %s\n", path, layer->folder, line);
            faults++;
        }
    }
    free(text);
    return faults;
}

TEST(each_file_includes_only_what_its_folder_may_use)
{
    glob_t files;
    require(chdir(WIRELAG_SOURCE_DIR) == 0);
    require(glob("{src/*/*.[ch],src/*/*/*.[ch],include/wirelag/*.h,include/wirelag/*/*.h}",
                 GLOB_BRACE, NULL, &files) == 0);
    size_t faults = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        char name[NAME_SIZE];
        require(sscanf(path, "src/%127[^/]", name) == 1 ||
                sscanf(path, "include/wirelag/%127[^/]", name) == 1);
        faults += count_faults(path, layer_named(name));
    }
    assert_true(files.gl_pathc > WL_COUNT(layers));
    globfree(&files);
    assert_int_equal(faults, 0);
}

TEST(the_rule_refuses_what_it_should)
{
    const struct layer *model = layer_named("model");
    assert_true(allows(model, "#include \"wirelag/spark/spark.h\""));
    assert_true(allows(model, "#include \"wirelag/base/clock.h\""));
    assert_true(allows(model, "#include <math.h>"));
    assert_false(allows(model, "#include \"wirelag/link/link.h\""));
    assert_false(allows(model, "#  include <wirelag/screen/screen.h>"));
    assert_false(allows(model, "#include \"wirelag/unlisted.h\""));
    assert_false(allows(model, "#include \"../ui/view.h\""));
    assert_false(allows(model, "#include <curses.h>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_includes_only_what_its_folder_may_use),
        cmocka_unit_test(the_rule_refuses_what_it_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
