#ifndef HR_PROTOCOL_FIGURE_H
#define HR_PROTOCOL_FIGURE_H

/* One metric of one sample. */
typedef struct hr_bench_figure {
    const char *name;
    double value;
} hr_bench_figure;

#endif
