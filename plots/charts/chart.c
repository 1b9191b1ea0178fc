#include "charts/chart.h"

hr_chart *hr_chart_new(const char *title, const char *subtitle) {
    hr_chart *chart = g_new0(hr_chart, 1);
    chart->title = g_strdup(title);
    chart->subtitle = g_strdup(subtitle);
    chart->body = g_string_new(NULL);
    chart->data = g_string_new(NULL);
    chart->series = g_string_new(NULL);
    return chart;
}

void hr_chart_free(hr_chart *chart) {
    g_free(chart->name);
    g_free(chart->title);
    g_free(chart->subtitle);
    g_string_free(chart->body, TRUE);
    g_string_free(chart->data, TRUE);
    g_string_free(chart->series, TRUE);
    g_free(chart);
}

void hr_chart_stack(hr_chart *chart, hr_chart *panel) {
    if (!panel) {
        return;
    }
    g_string_append_printf(chart->body, "\nreset\npanel_top = %d\n%s", chart->height,
                           panel->body->str);
    g_string_append(chart->data, panel->data->str);
    chart->height += panel->height;
    hr_chart_free(panel);
}
