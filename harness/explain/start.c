#include "start.h"

#include "shell.h"

#include <string.h>

/* What a script may make of a variable such as HEAP_SIZE. */
#define HEAP_GUESSES "-Xms10m -Xmx62m\n-Xms10m\n-Xmx900g\n-XX:MaxDirectMemorySize=977"

typedef enum variable_role { PASSED_ON, MAY_HOLD_OPTIONS, MAY_SIZE_HEAP, ROLE_COUNT } variable_role;

/* What images' scripts are wont to do with a variable of this name; ROLE_COUNT for nothing. */
static variable_role role_of(const char *name) {
    static const char *const patterns[ROLE_COUNT] = {
        "^(JAVA|JVM)(_.*)?_?(OPT|ARGS)|_(JAVA|JVM|HEAP)_OPTS$|^CATALINA_OPTS$",
        "OPTS$|(JAVA|JVM).*(OPT|ARG|FLAG|PARAM)",
        "HEAP(?!_?DUMP)|XM[XSN]|(JAVA|JVM).*(MEM|RAM(_|$))|(^|_)MEMORY$|^BPL_JVM"};
    variable_role role = 0;
    while (role < ROLE_COUNT && !hr_matches(patterns[role], name, G_REGEX_CASELESS)) {
        role++;
    }
    return role;
}

static bool is_read_by_jvm(const char *name) {
    return g_strv_contains(
        (const char *const[]){"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", NULL},
        name);
}

/* The words of `text` that look like options for a JVM, on one line; NULL if there are none. */
static const char *options_within(hr_launch *launch, const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, HR_WHITE_SPACE "\"'", -1);
    g_autoptr(GString) found = g_string_new(NULL);
    for (char **word = words; *word != NULL; word++) {
        const char *option = strstr(*word, "-Dreactor.") ?: strstr(*word, "-XX:") ?: strstr(*word, "-Xm");
        if (option != NULL &&
            (option == *word || !g_ascii_isalnum(option[-1]) || option[-1] == 'J')) {
            g_string_append_printf(found, " %s", option);
        }
    }
    return found->len > 0 ? hr_launch_text(launch, "%s", found->str + 1) : NULL;
}

static void add_if_passed_on(hr_launch *launch, const char *name, const char *options) {
    if (options != NULL) {
        hr_launch_add_gap(
            launch,
            hr_launch_text(launch, "whether, and in what order, the image gives %s to java", name),
            options);
    }
}

/* A script may or may not expand what the kubelet left, as Tomcat's does with eval. */
static const char *with_references_unknown(hr_launch *launch, const char *name, const char *value) {
    const GRegex *reference = hr_regex("\\$(\\([^)]*\\)+|\\{[^}]*\\}|\\w+)|`[^`]*`", 0);
    const char *what =
        hr_launch_text(launch, "the $ in %s, which the image may or may not expand", name);
    g_autofree char *replaced =
        g_regex_replace_literal(reference, value, -1, 0, hr_launch_unknown(launch, what), 0, NULL);
    return hr_launch_text(launch, "%s", replaced ?: value);
}

static void add_variables_for_script(const hr_environment *environment) {
    hr_launch *launch = environment->launch;
    g_autoptr(GPtrArray) passed = g_ptr_array_new();
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    HR_EACH(char, name, environment->names) {
        const char *value = hr_environment_get(environment, name);
        variable_role role = role_of(name);
        if (is_read_by_jvm(name) || *value == '\0') {
            continue;
        }
        /* Such as JAVA_OPTS_FILE=/etc/options. */
        bool holds_options = strchr("-@$\1", value[strspn(value, HR_WHITE_SPACE "\"'")]) != NULL;
        bool is_unread = role == PASSED_ON && !holds_options;
        if (is_unread || role == MAY_SIZE_HEAP) {
            hr_launch_add_gap(launch, hr_launch_text(launch, "what the image makes of %s", name),
                              is_unread ? NULL : HEAP_GUESSES);
        }
        if (!is_unread) {
            g_ptr_array_add(role == PASSED_ON ? passed : doubtful, name);
        }
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < passed->len; i++) {
        const char *name = passed->pdata[i];
        const char *value =
            with_references_unknown(launch, name, hr_environment_get(environment, name));
        hr_launch_add_text(launch, name, value, HR_READ_BY_LAUNCHER);
        g_string_append_printf(names, "%s%s", i == 0 ? " but " : ", ", name);
    }
    launch->assumption = hr_launch_text(launch, "assumed to give java no options%s", names->str);
    if (!g_hash_table_contains(environment->values, "JAVA_OPTS")) {
        hr_launch_add_text(launch, "JAVA_OPTS", hr_environment_get(environment, "JAVA_OPTS"),
                           HR_READ_BY_LAUNCHER);
    }
    /* Any of several may come last. */
    if (passed->len > 1) {
        g_ptr_array_extend(doubtful, passed, NULL, NULL);
    }
    HR_EACH(const char, name, doubtful) {
        const char *value = hr_environment_get(environment, name);
        if (role_of(name) <= MAY_HOLD_OPTIONS && value[0] == HR_PLACEHOLDER_START) {
            hr_launch_add_gap(launch, hr_launch_unknown_in(launch, value), NULL);
        }
        add_if_passed_on(launch, name, options_within(launch, value));
    }
}

/* The image's entrypoint is not seen. It may be a script, or `java` with or without a jar. */
static void add_for_entrypoint(const hr_environment *environment, const GPtrArray *words) {
    hr_launch *launch = environment->launch;
    add_variables_for_script(environment);
    if (g_ptr_array_find_with_equal_func((GPtrArray *)words, "-jar", g_str_equal, NULL)) {
        hr_launch_add_words(launch, "args", (const char *const *)words->pdata, words->len,
                            HR_READ_AS_COMMAND);
        return;
    }
    HR_EACH(const char, word, words) {
        if (word[0] == '@' || word[0] == HR_PLACEHOLDER_START || g_str_has_suffix(word, ".sh")) {
            hr_launch_add_gap(launch,
                              hr_launch_unknown_in(launch, word)
                                  ?: hr_launch_text(launch, "the file %s", word),
                              NULL);
        }
        add_if_passed_on(launch, hr_launch_text(launch, "the argument %.80s", word),
                         options_within(launch, word));
    }
}

static void warn_of_idle_variables(const hr_environment *environment,
                                   const hr_yaml_node *container) {
    g_autoptr(GString) sources = g_string_new(NULL);
    const char *const keys[] = {"command", "args", "env"};
    for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
        const hr_yaml_node *list = hr_yaml_get(container, keys[key]);
        for (unsigned i = 0; i < hr_yaml_length(list, HR_YAML_LIST); i++) {
            g_string_append(sources, list->items[i]->text ?: hr_yaml_text(list->items[i], "value") ?: "");
        }
    }
    HR_EACH(const char, name, environment->names) {
        if (role_of(name) == PASSED_ON && !is_read_by_jvm(name) && !strstr(sources->str, name)) {
            hr_launch_warn(environment->launch,
                           "%s has no effect, since the command does not give it to "
                           "java; name it JAVA_TOOL_OPTIONS",
                           name);
        }
    }
}

static bool expand_list(const hr_environment *environment, const hr_yaml_node *list,
                        GPtrArray *words, GError **error) {
    for (unsigned i = 0; i < hr_yaml_length(list, HR_YAML_LIST); i++) {
        const char *word = hr_environment_expand(environment, list->items[i], error);
        if (word == NULL) {
            return false;
        }
        g_ptr_array_add(words, (char *)word);
    }
    return true;
}

static void add_variable(const hr_environment *environment, const char *name,
                         hr_option_reader reader) {
    hr_launch_add_text(environment->launch, name, hr_environment_get(environment, name), reader);
}

bool hr_start_container(hr_manifest *manifest, const hr_subject *subject, hr_launch *launch,
                        GError **error) {
    g_autoptr(hr_environment) environment = hr_environment_read(manifest, subject, launch, error);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    const hr_yaml_node *command = hr_yaml_get(subject->node, "command");
    if (environment == NULL || !expand_list(environment, command, words, error) ||
        !expand_list(environment, hr_yaml_get(subject->node, "args"), words, error)) {
        return false;
    }
    /* Under an entrypoint, arguments that make a whole command are there to be run. */
    bool by_command = hr_yaml_length(command, HR_YAML_LIST) > 0 ||
                      (words->len > 0 && hr_is_known_program(words->pdata[0]));
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    const char *obstacle = by_command ? hr_follow_command(environment, words, arguments) : NULL;
    add_variable(environment, "JAVA_TOOL_OPTIONS", HR_READ_BY_JVM);
    add_variable(environment, "JDK_JAVA_OPTIONS", HR_READ_BY_LAUNCHER);
    if (!by_command) {
        launch->started_by = "image";
        add_for_entrypoint(environment, words);
    } else if (obstacle == NULL) {
        launch->started_by = "command";
        warn_of_idle_variables(environment, subject->node);
        hr_launch_add_words(launch, "the command", (const char *const *)arguments->pdata,
                            arguments->len, HR_READ_AS_COMMAND);
    }
    add_variable(environment, "_JAVA_OPTIONS", HR_READ_BY_JVM);
    /* What was not followed may set any variable, and so has the last word. */
    if (obstacle != NULL) {
        hr_launch_add_gap(launch, obstacle, NULL);
    }
    return true;
}

void hr_start_here(hr_launch *launch) {
    hr_launch_add_text(launch, "JAVA_TOOL_OPTIONS", g_getenv("JAVA_TOOL_OPTIONS"), HR_READ_BY_JVM);
    hr_launch_add_text(launch, "JDK_JAVA_OPTIONS", g_getenv("JDK_JAVA_OPTIONS"),
                       HR_READ_BY_LAUNCHER);
    hr_launch_add_text(launch, "_JAVA_OPTIONS", g_getenv("_JAVA_OPTIONS"), HR_READ_BY_JVM);
}
