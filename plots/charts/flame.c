#include "charts/flame.h"

#include "charts/canvas.h"
#include "support/text.h"

enum { ROW_HEIGHT = 17, INSET = 3, GRAPH_WIDTH = HR_CHART_WIDTH - 2 * HR_PADDING };

/* A deeper stack loses its middle. */
enum { OUTER_FRAMES = 12, INNER_FRAMES = 24 };

/* Names are set in a fixed pitch, so what fits is known. */
static const double letter_width = 6.7;
static const double least_width = 0.5;

/* Tints of the palette's vermilion and blue, on which black can be read. */
#define MORE "#f2a173"
#define LESS "#8fc4e6"
#define SAME "#e3e3e3"

struct hr_flame {
    const char *name;           /* interned */
    double baseline, candidate; /* of its own, until `add_up` adds its callees' */
    double extent;              /* the larger of the two for each stack, so that either fits */
    GTree *callees;             /* by name */
};

static int by_name(const void *left, const void *right, void *unused G_GNUC_UNUSED) {
    return strcmp(left, right);
}

hr_flame *hr_flame_new(void) {
    hr_flame *flame = g_new(hr_flame, 1);
    *flame = (hr_flame){
        "all", .callees = g_tree_new_full(by_name, NULL, NULL, (GDestroyNotify)hr_flame_free)};
    return flame;
}

void hr_flame_free(hr_flame *flame) {
    g_tree_unref(flame->callees);
    g_free(flame);
}

/* A function that calls itself is one box. */
static hr_flame *enter(hr_flame *caller, const char *name) {
    hr_flame *callee =
        g_str_equal(name, caller->name) ? caller : g_tree_lookup(caller->callees, name);
    if (!callee) {
        callee = hr_flame_new();
        callee->name = g_intern_string(name);
        g_tree_insert(caller->callees, (char *)callee->name, callee);
    }
    return callee;
}

void hr_flame_add(hr_flame *flame, const char *stack, double baseline, double candidate) {
    g_auto(GStrv) names = g_strsplit(stack, "\n", -1);
    guint depth = g_strv_length(names);
    for (guint i = 0; i + 1 < depth; i++) {
        flame = enter(flame, i < OUTER_FRAMES || i + 1 + INNER_FRAMES >= depth ? names[i] : "…");
    }
    flame->baseline += baseline;
    flame->candidate += candidate;
}

static gboolean collect(void *name G_GNUC_UNUSED, void *callee, void *callees) {
    g_ptr_array_add(callees, callee);
    return FALSE;
}

static GPtrArray *callees_of(const hr_flame *flame) {
    GPtrArray *callees = g_ptr_array_new();
    g_tree_foreach(flame->callees, collect, callees);
    return callees;
}

static void add_up(hr_flame *flame) {
    flame->extent = fmax(flame->baseline, flame->candidate);
    g_autoptr(GPtrArray) callees = callees_of(flame);
    HR_EACH(hr_flame, callee, callees) {
        add_up(callee);
        flame->baseline += callee->baseline;
        flame->candidate += callee->candidate;
        flame->extent += callee->extent;
    }
}

/* The callers that all stacks share say nothing, but for the last. */
static const hr_flame *skip_trunk(const hr_flame *flame, double least_extent) {
    g_autoptr(GPtrArray) callees = callees_of(flame);
    HR_EACH(const hr_flame, callee, callees) {
        if (callee->extent > least_extent && g_tree_nnodes(callee->callees)) {
            return skip_trunk(callee, least_extent);
        }
    }
    return flame;
}

typedef struct {
    hr_chart *chart;
    const char *unit;
    double scale; /* pixels for each of the unit */
    GString *boxes;
    int rows;
} drawing;

static void append_rectangle(GString *out, double x, int y, double width, const char *colour) {
    g_string_append_printf(out,
                           "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"/>",
                           x, y, width, ROW_HEIGHT - 1, colour);
}

/* `y` is the top of its row. */
static void append_text(GString *out, double x, int y, const char *attributes, const char *text) {
    g_string_append_printf(out, "<text x=\"%.2f\" y=\"%d\"%s>", x, y + ROW_HEIGHT - 5, attributes);
    hr_append_xml(out, text);
    g_string_append(out, "</text>");
}

/* A name that is too long first loses its template arguments, and then its scopes. NULL if nothing
 * fits. */
static char *label_of(const char *name, double width) {
    static const char *const spared[] = {"(?<=\\w)(<(?:[^<>]++|(?1))*+>)", "\\w+::"};
    glong room = (glong)((width - 2 * INSET) / letter_width);
    g_autofree char *label = g_utf8_make_valid(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(spared) && label && g_utf8_strlen(label, -1) > room; i++) {
        g_autofree char *whole = label;
        label = g_regex_replace_literal(hr_regex(spared[i], 0), whole, -1, 0, "", 0, NULL);
    }
    if (!label || g_utf8_strlen(label, -1) <= room) {
        return g_steal_pointer(&label);
    }
    g_autofree char *start = room >= 3 ? g_utf8_substring(label, 0, room - 1) : NULL;
    return start ? g_strconcat(start, "…", NULL) : NULL;
}

static void draw_box(drawing *self, const hr_flame *flame, const char *callers, double x, int row) {
    double width = flame->extent * self->scale;
    if (width < least_width) {
        return;
    }
    self->rows = MAX(self->rows, row);
    int y = -row * ROW_HEIGHT;
    double change = flame->candidate - flame->baseline;
    g_autofree char *before = hr_format_quantity(flame->baseline, self->unit);
    g_autofree char *after = hr_format_quantity(flame->candidate, self->unit);
    g_autofree char *label = label_of(flame->name, width);
    hr_append_xml(g_string_append(self->boxes, "<g><title>"), flame->name);
    g_autofree char *figures = g_strconcat(": ", before, " → ", after, NULL);
    hr_append_xml(self->boxes, figures);
    g_string_append(self->boxes, "</title>");
    double shown = width - fmin(1, width / 4);
    double changed = fabs(change) / flame->extent * shown;
    append_rectangle(self->boxes, x, y, shown, SAME);
    append_rectangle(self->boxes, x, y, changed, change > 0 ? MORE : LESS);
    if (label) {
        append_text(self->boxes, x + INSET, y, "", label);
    }
    g_string_append(self->boxes, "</g>\n");

    g_autofree char *stack = g_strconcat(callers, *callers ? ";" : "", flame->name, NULL);
    hr_canvas_record(self->chart, "baseline", stack, HR_BARE_VALUE(flame->baseline), self->unit,
                     NULL);
    hr_canvas_record(self->chart, "candidate", stack, HR_BARE_VALUE(flame->candidate), self->unit,
                     NULL);
    g_autoptr(GPtrArray) callees = callees_of(flame);
    /* So the coloured parts, which start at the left, lead up to the function at fault. */
    HR_SORT(hr_flame, each, callees, each->baseline - each->candidate);
    HR_EACH(const hr_flame, callee, callees) {
        draw_box(self, callee, stack, x, row + 1);
        x += callee->extent * self->scale;
    }
}

/* Returns the first free row of pixels below. */
static int append_heading(GString *out, const hr_chart *chart) {
    static const char *const keys[][2] = {{MORE, "more in the candidate"}, {LESS, "less"}};
    enum { KEY_WIDTH = 170 };
    int y = HR_PADDING;
    g_auto(GStrv) lines = hr_text_wrap(chart->title, GRAPH_WIDTH * 5 / 6, 2);
    for (char **line = lines; *line; line++, y += ROW_HEIGHT) {
        append_text(out, HR_PADDING, y, " font-size=\"14\" font-weight=\"bold\"", *line);
    }
    y += INSET;
    append_text(out, HR_PADDING, y, " fill=\"#595959\"", chart->subtitle);
    for (int i = 0; i < 2; i++) {
        double x = HR_CHART_WIDTH - 1.4 * KEY_WIDTH + i * KEY_WIDTH;
        append_rectangle(out, x, y, ROW_HEIGHT, keys[i][0]);
        append_text(out, x + ROW_HEIGHT + INSET, y, "", keys[i][1]);
    }
    return y + ROW_HEIGHT + HR_PADDING;
}

hr_chart *hr_chart_draw_flame(hr_chart *chart, hr_flame *flame, const char *unit) {
    add_up(flame);
    const hr_flame *root = skip_trunk(flame, flame->extent * (1 - least_width / GRAPH_WIDTH));
    g_autoptr(GString) boxes = g_string_new(NULL);
    drawing self = {chart, unit, GRAPH_WIDTH / root->extent, boxes, 0};
    draw_box(&self, root, "", HR_PADDING, 1);
    g_autoptr(GString) heading = g_string_new(NULL);
    int foot = append_heading(heading, chart) + self.rows * ROW_HEIGHT;
    chart->height = foot + HR_PADDING;
    chart->is_svg = true;
    g_string_printf(chart->body,
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n",
                    HR_CHART_WIDTH, chart->height, HR_CHART_WIDTH, chart->height);
    g_string_append_printf(chart->body,
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>%s\n"
                           "<g transform=\"translate(0 %d)\" font-family=\"monospace\" "
                           "font-size=\"11\">\n%s</g></svg>\n",
                           heading->str, foot, boxes->str);
    return chart;
}
