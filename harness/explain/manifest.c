/* Finds the containers in a Kubernetes manifest, and their resources. */
#include "manifest.h"

#include "support/error.h"
#include "support/quantity.h"
#include "support/text.h"

enum { BUDGET_BYTES = 64 << 20 };

struct hr_manifest {
    hr_yaml *file;
    GHashTable *objects; /* by object_key */
    uint64_t spent_bytes;
};

/* The object that a node is part of. */
typedef struct owner {
    const char *kind;
    const char *name;
    const char *namespace;
} owner;

bool hr_manifest_spend(hr_manifest *manifest, uint64_t bytes, const hr_yaml_node *place,
                       GError **error) {
    manifest->spent_bytes += bytes;
    return manifest->spent_bytes <= BUDGET_BYTES ||
           hr_yaml_fail(place, error,
                        "the containers' variables come to more than 64 MiB in "
                        "all; explain fewer at a time");
}

static char *object_key(const char *kind, const char *namespace, const char *name) {
    return g_strjoin("/", kind, namespace, name, NULL);
}

/* An object that names no namespace goes where the rest of the file is applied. */
const hr_yaml_node *hr_manifest_find(const hr_manifest *manifest, const char *kind,
                                     const char *namespace, const char *name) {
    g_autofree char *beside = object_key(kind, namespace, name);
    g_autofree char *elsewhere = object_key(kind, *namespace ? "" : "default", name);
    return g_hash_table_lookup(manifest->objects, beside)
               ?: g_hash_table_lookup(manifest->objects, elsewhere);
}

static owner owner_of(const hr_yaml_node *node, owner outer) {
    const hr_yaml_node *metadata = hr_yaml_get(node, "metadata");
    const char *kind = hr_yaml_text(node, "kind");
    if (kind == NULL && outer.name != NULL) {
        return outer;
    }
    return (owner){kind ?: outer.kind, hr_yaml_text(metadata, "name"),
                   hr_yaml_text(metadata, "namespace") ?: outer.namespace};
}

static void index_objects(hr_manifest *manifest, const hr_yaml_node *object, owner outer) {
    owner self = owner_of(object, outer);
    /* The API server gives the items of a ConfigMapList no kind of their own. */
    g_autofree char *kind = g_strdup(self.kind);
    if (g_str_has_suffix(kind, "List")) {
        kind[strlen(kind) - strlen("List")] = '\0';
    }
    const hr_yaml_node *items = hr_yaml_get(object, "items") ?: hr_yaml_get(object, "objects");
    for (unsigned i = 0; i < hr_yaml_length(items, HR_YAML_LIST); i++) {
        index_objects(manifest, items->items[i], (owner){self.kind, NULL, self.namespace});
    }
    /* A LimitRange holds for its whole namespace, so it is found without a name. */
    const char *name = g_str_equal(kind, "LimitRange") ? "" : self.name;
    if (items == NULL && name != NULL) {
        g_hash_table_insert(manifest->objects, object_key(kind, self.namespace, name),
                            (void *)object);
    }
}

static bool is_absent(const hr_yaml_node *node) {
    return node == NULL || node->kind == HR_YAML_NULL;
}

/* kubectl refuses a misspelt key too. Here it would read as "no limit". */
static bool check_keys(const hr_yaml_node *map, const char *what, const char *const *known,
                       GError **error) {
    if (is_absent(map)) {
        return true;
    }
    if (!hr_yaml_expect(map, HR_YAML_MAP, what, error)) {
        return false;
    }
    for (unsigned i = 0; i < map->count; i++) {
        const char *key = map->keys[i]->text;
        bool extended = strchr(key, '/') != NULL || g_str_has_prefix(key, "hugepages-");
        if (!extended && !g_strv_contains(known, key)) {
            g_autofree char *cure = hr_did_you_mean(key, known);
            return hr_yaml_fail(map->keys[i], error, "unknown key \"%s\" in %s; %s", key, what,
                                cure);
        }
    }
    return true;
}

/* Custom workloads add keys of their own, so only a slip for one that is read is refused. */
static bool check_container_keys(const hr_yaml_node *container, GError **error) {
    static const char *const read[] = {"resources", "env", "envFrom", "command", "args", NULL};
    for (unsigned i = 0; i < container->count; i++) {
        const hr_yaml_node *key = container->keys[i];
        if (g_str_equal(key->text, "limits") || g_str_equal(key->text, "requests")) {
            return hr_yaml_fail(key, error, "\"%s\" belongs under \"resources\"", key->text);
        }
        if (g_strv_contains(read, key->text)) {
            if (!is_absent(container->items[i]) && !g_str_equal(key->text, "resources") &&
                !hr_yaml_expect(container->items[i], HR_YAML_LIST, key->text, error)) {
                return false;
            }
        } else if (hr_nearest_name(key->text, read) != NULL) {
            return hr_yaml_fail(key, error,
                                "unknown key \"%s\" in a container; did you mean \"%s\"?",
                                key->text, hr_nearest_name(key->text, read));
        }
    }
    return true;
}

static bool check_resources(const hr_yaml_node *holder, GError **error) {
    static const char *const sections[] = {"limits", "requests", "claims", NULL};
    static const char *const kinds[] = {"cpu", "memory", "ephemeral-storage", "storage", NULL};
    const hr_yaml_node *resources = hr_yaml_get(holder, "resources");
    return check_keys(resources, "resources", sections, error) &&
           check_keys(hr_yaml_get(resources, "limits"), "limits", kinds, error) &&
           check_keys(hr_yaml_get(resources, "requests"), "requests", kinds, error);
}

static const hr_yaml_node *amount(const hr_yaml_node *holder, const char *section,
                                  const char *kind) {
    const hr_yaml_node *node = hr_yaml_get(hr_yaml_get(holder, section), kind);
    return is_absent(node) ? NULL : node;
}

static const hr_yaml_node *container_defaults(const hr_manifest *manifest, const char *namespace) {
    const hr_yaml_node *range = hr_manifest_find(manifest, "LimitRange", namespace, "");
    const hr_yaml_node *limits = hr_yaml_get(hr_yaml_get(range, "spec"), "limits");
    for (unsigned i = 0; i < MIN(hr_yaml_length(limits, HR_YAML_LIST), 16); i++) {
        if (g_strcmp0(hr_yaml_text(limits->items[i], "type"), "Container") == 0) {
            return limits->items[i];
        }
    }
    return NULL;
}

typedef struct allowance {
    const hr_yaml_node *request, *limit;
} allowance;

/* In the order in which Kubernetes fills in what is missing. */
static allowance allowance_of(const hr_yaml_node *pod, const hr_yaml_node *container,
                              const hr_yaml_node *defaults, const char *kind) {
    const hr_yaml_node *own = hr_yaml_get(container, "resources");
    const hr_yaml_node *limit = amount(own, "limits", kind);
    const hr_yaml_node *usual = amount(defaults, "default", kind) ?: amount(defaults, "max", kind);
    const hr_yaml_node *usual_request =
        amount(defaults, "defaultRequest", kind) ?: usual ?: amount(defaults, "min", kind);
    return (allowance){amount(own, "requests", kind) ?: limit ?: usual_request,
                       limit ?: usual ?: amount(hr_yaml_get(pod, "resources"), "limits", kind)};
}

static bool read_quantity(const hr_yaml_node *node,
                          bool (*parse)(const char *, uint64_t *, GError **), uint64_t *out,
                          GError **error) {
    if (node == NULL || !hr_yaml_expect(node, HR_YAML_SCALAR, "a quantity", error)) {
        return node == NULL;
    }
    g_autofree char *text = g_strstrip(g_strdup(node->text));
    return parse(text, out, error) || hr_yaml_locate(node, error);
}

static bool read_resources(hr_manifest *manifest, const hr_yaml_node *pod, hr_subject *subject,
                           GError **error) {
    const hr_yaml_node *defaults = container_defaults(manifest, subject->namespace);
    allowance cpu = allowance_of(pod, subject->node, defaults, "cpu");
    allowance memory = allowance_of(pod, subject->node, defaults, "memory");
    uint64_t *memory_limit = &subject->container.memory_limit_bytes;
    if (!check_resources(subject->node, error) ||
        !read_quantity(cpu.limit, hr_parse_millicores, &subject->cpu_limit_millicpus, error) ||
        !read_quantity(cpu.request, hr_parse_millicores, &subject->cpu_request_millicpus, error) ||
        !read_quantity(memory.limit, hr_parse_any_bytes, memory_limit, error) ||
        !read_quantity(memory.request, hr_parse_any_bytes, &subject->memory_request_bytes, error)) {
        return false;
    }
    g_autoptr(GError) slip = NULL;
    if (*memory_limit != 0 && *memory_limit < HR_LEAST_MILLIBYTE_SIZE) {
        hr_parse_bytes(memory.limit->text, &(uint64_t){0}, &slip);
        subject->too_little_memory =
            g_intern_string(slip ? slip->message : "it needs a unit, such as Mi");
    }
    subject->container.cpu_shares = hr_cpu_shares_for_request(subject->cpu_request_millicpus);
    return subject->cpu_limit_millicpus == 0 ||
           subject->cpu_request_millicpus <= subject->cpu_limit_millicpus ||
           hr_yaml_fail(cpu.request, error,
                        "the CPU request is above the limit, which Kubernetes refuses; lower it");
}

static bool read_containers(hr_manifest *manifest, const hr_yaml_node *pod, const char *key,
                            owner self, GArray *subjects, GError **error) {
    const hr_yaml_node *list = hr_yaml_get(pod, key);
    for (unsigned i = 0; i < hr_yaml_length(list, HR_YAML_LIST); i++) {
        const hr_yaml_node *container = list->items[i];
        const char *name = hr_yaml_text(container, "name") ?: "";
        hr_subject subject = {.name = hr_intern("%.253s/%.253s", self.name ?: self.kind, name),
                              .node = container,
                              .namespace = self.namespace,
                              .is_init_container = !g_str_equal(key, "containers")};
        if (!hr_yaml_expect(container, HR_YAML_MAP, "a container", error) ||
            !check_container_keys(container, error) ||
            !read_resources(manifest, pod, &subject, error)) {
            return false;
        }
        g_array_append_val(subjects, subject);
    }
    return true;
}

/* Any map with a list of `containers` is a pod, which covers custom workloads too. */
static bool find_pods(hr_manifest *manifest, const hr_yaml_node *node, owner outer,
                      GArray *subjects, GError **error) {
    owner self = node->kind == HR_YAML_MAP ? owner_of(node, outer) : outer;
    if (hr_yaml_length(hr_yaml_get(node, "containers"), HR_YAML_LIST) > 0) {
        return (hr_yaml_length(hr_yaml_get(node, "resources"), HR_YAML_MAP) == 0 ||
                check_resources(node, error)) &&
               read_containers(manifest, node, "containers", self, subjects, error) &&
               read_containers(manifest, node, "initContainers", self, subjects, error);
    }
    for (unsigned i = 0; i < node->count; i++) {
        if (!find_pods(manifest, node->items[i], self, subjects, error)) {
            return false;
        }
    }
    return true;
}

hr_manifest *hr_manifest_read(const char *path, GArray *subjects, GError **error) {
    static const char *const prose[] = {"annotations", "data", "stringData", "description",
                                        "value",       "args", "command",    NULL};
    hr_yaml *file = hr_yaml_load_dialect(
        path, (hr_yaml_dialect){.last_key_wins = true, .prose_keys = prose}, error);
    if (file == NULL) {
        return NULL;
    }
    g_autoptr(hr_manifest) manifest = g_new(hr_manifest, 1);
    *manifest =
        (hr_manifest){file, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
    const owner nobody = {"pod", NULL, ""};
    for (unsigned i = 0; i < file->count; i++) {
        index_objects(manifest, file->documents[i], nobody);
    }
    for (unsigned i = 0; i < file->count; i++) {
        if (!find_pods(manifest, file->documents[i], nobody, subjects, error)) {
            return NULL;
        }
    }
    if (subjects->len == 0) {
        hr_bad_input(error,
                     "%s: no list of `containers`; give a Pod or a workload such as a "
                     "Deployment (for a chart: helm template CHART | heaprig explain -)",
                     path);
        return NULL;
    }
    return g_steal_pointer(&manifest);
}

void hr_manifest_free(hr_manifest *manifest) {
    hr_yaml_free(manifest->file);
    g_hash_table_unref(manifest->objects);
    g_free(manifest);
}
