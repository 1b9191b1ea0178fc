/* Files are made in a scratch folder beside their place, and renamed into it once all are there. */
#include "report/document.h"

#include "charts/gnuplot.h"
#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

static char *make_scratch(const char *folder, GError **error) {
    g_autofree char *scratch = g_build_filename(folder, ".drawing-XXXXXX", NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0 || !g_mkdtemp(scratch)) {
        hr_cannot_measure(error, "cannot write in %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    return g_steal_pointer(&scratch);
}

static bool move_file(const char *from, const char *name, const char *to, GError **error) {
    g_autofree char *source = g_build_filename(from, name, NULL);
    g_autofree char *target = g_build_filename(to, name, NULL);
    return g_rename(source, target) == 0 ||
           hr_cannot_measure(error, "cannot write %s: %s", target, g_strerror(errno));
}

static bool move_all(const char *from, const char *to, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(from, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        if (!move_file(from, name, to, error)) {
            return false;
        }
    }
    return true;
}

/* The earlier page's Markdown form names its charts, so nothing that a user put there is lost. */
static void remove_earlier_charts(const char *folder) {
    g_autofree char *text = hr_file_text(folder, "index.md");
    const GRegex *link =
        hr_regex("^!\\[.*\\]\\((charts/[a-z0-9-]+)\\.svg\\)$", G_REGEX_MULTILINE | G_REGEX_RAW);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(link, text ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        static const char *const endings[] = {".svg", ".gp", ".csv"};
        g_autofree char *stem = g_match_info_fetch(match, 1);
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
            g_autofree char *path = g_strconcat(folder, "/", stem, endings[i], NULL);
            g_unlink(path);
        }
    }
}

static bool draw_document(const hr_document *document, const char *scratch, GError **error) {
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(GString) markdown = g_string_new(NULL);
    hr_document_to_markdown(document, markdown);
    return hr_gnuplot_draw(document->charts, scratch, "svg", error) &&
           hr_document_to_html(document, scratch, page, error) &&
           hr_write_file(scratch, "index.html", page, error) &&
           hr_write_file(scratch, "index.md", markdown, error);
}

/* Two runs on one store may end together, so they take turns. */
static bool replace_report(const char *scratch, const char *folder, const char *charts,
                           GError **error) {
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    remove_earlier_charts(folder);
    bool replaced = move_file(scratch, "index.md", folder, error) &&
                    move_file(scratch, "index.html", folder, error) &&
                    move_all(scratch, charts, error);
    close(lock);
    return replaced;
}

char *hr_document_publish(const hr_document *document, const char *directory, GError **error) {
    g_autofree char *folder = g_build_filename(directory, "report", NULL);
    g_autofree char *charts = g_build_filename(folder, "charts", NULL);
    g_autofree char *scratch = make_scratch(charts, error);
    if (!scratch) {
        return NULL;
    }
    bool written =
        draw_document(document, scratch, error) && replace_report(scratch, folder, charts, error);
    hr_folder_remove(scratch);
    return written ? g_build_filename(folder, "index.html", NULL) : NULL;
}

bool hr_chart_publish(hr_chart *chart, const char *path, const char *format, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *scratch = make_scratch(folder, error);
    if (!scratch) {
        return false;
    }
    chart->name = g_path_get_basename(path);
    chart->named_in_full = true;
    const GPtrArray charts = {(void **)&chart, 1};
    bool written =
        hr_gnuplot_draw(&charts, scratch, format, error) && move_all(scratch, folder, error);
    hr_folder_remove(scratch);
    return written;
}
