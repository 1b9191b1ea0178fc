/* The outcome of a run, a gate, a comparison of two stored runs or a history. Each gets its exit
 * status from hr_comparison_conclude. */
#ifndef HR_MODEL_COMPARISON_H
#define HR_MODEL_COMPARISON_H

#include "model/cell.h"
#include "support/error.h"

typedef enum {
    HR_VERDICT_UNCHANGED, /* the interval rules out a regression as large as the threshold */
    HR_VERDICT_MOVED,     /* the time changed but the work did not: the same code lies elsewhere */
    HR_VERDICT_IMPROVED,
    HR_VERDICT_UNDECIDED,
    HR_VERDICT_REGRESSED /* significant after correction, and the estimate is past the threshold */
} hr_verdict;

extern const char *const hr_verdict_names[]; /* by hr_verdict, then NULL */
const char *hr_verdict_name(hr_verdict verdict);

/* One metric of one cell. A number that does not apply is NAN. */
typedef struct {
    char *benchmark;
    hr_pairs axes;
    const hr_metric *metric; /* named "status" for a cell that crashed or ran out of memory */
    hr_verdict verdict;
    double baseline, candidate; /* in the metric's unit */
    /* Candidate over baseline, whichever direction is better: see `metric->better`. */
    double ratio, ci_low, ci_high;
    double threshold; /* a fraction */
    double budget;    /* if set, this holds `candidate` against a budget and has no ratio */
    int64_t samples;  /* of each side */
    char *note;       /* NULL, or such as "a regression of up to +4.1% could be hiding" */
    GArray
        *causes; /* hr_cause, the largest change first; NULL unless it regressed and is explained */
    /* While it is undecided the whole is, whatever the others say. A store does not keep these. */
    bool is_required;
    bool is_open;        /* more samples could still change its verdict */
    const hr_cell *cell; /* that it was made for; only its address is of use */
} hr_judgement;

typedef struct {
    hr_verdict verdict;
    bool paired;                /* a gate */
    char *baseline, *candidate; /* what to call the two sides */
    GPtrArray *judgements;      /* hr_judgement, in the order of cells and metrics */
    GPtrArray *added, *removed; /* titles of the cells that only one side has */
    GPtrArray *notes;           /* sentences: unlike machines, the same build twice ... */
} hr_comparison;

hr_comparison *hr_comparison_new(const char *baseline, const char *candidate, bool paired);
void hr_comparison_free(hr_comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_comparison, hr_comparison_free)

/* Appends an undecided judgement with no numbers, for the caller to fill in. */
hr_judgement *hr_comparison_add(hr_comparison *comparison, const hr_cell *cell,
                                const hr_metric *metric);

/* Appends a required judgement that is undecided, with a note that says why. */
hr_judgement *hr_comparison_lack(hr_comparison *comparison, const hr_cell *cell,
                                 const hr_metric *metric, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Scales two profiles' costs in `time`, which are only shares, so that they add up to the two sides
 * of the judgement on it, as the pairs estimate them. */
void hr_judgement_fit_profiles(const hr_judgement *time, GArray *baseline, GArray *candidate);

/* Stands for the whole experiment in a judgement. */
extern const hr_cell hr_every_cell;

/* Adds a sentence to the notes, unless it is there. */
void hr_comparison_note(hr_comparison *comparison, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the causes' files that are inside `folder`, which may be NULL, relative to it. */
void hr_comparison_shorten_files(hr_comparison *comparison, const char *folder);

/* "objects/ring cores=2". The caller frees it. */
char *hr_judgement_title(const hr_judgement *judgement);

size_t hr_comparison_count(const hr_comparison *comparison, hr_verdict verdict);

/* Whether a required judgement is undecided, or more than a fifth of all are or of those on time,
 * or there are none. */
bool hr_comparison_is_undecided(const hr_comparison *comparison);

/* Sets `comparison->verdict`: regressed if any judgement is; else undecided, as above. */
void hr_comparison_conclude(hr_comparison *comparison);

hr_exit_status hr_comparison_exit_status(const hr_comparison *comparison);

/* What people read as one verdict. A cell's time and its twins are one row, under the worst of
 * them; any that improved while another did worse are a second. So are its counts of
 * allocations and of their bytes. */
typedef struct {
    const hr_judgement *lead;
    char *title;      /* of the cell */
    GPtrArray *twins; /* hr_judgement, without the lead */
} hr_verdict_row;

/* The rows (hr_verdict_row), the worst first. They point into `comparison`. */
GArray *hr_comparison_rows(const hr_comparison *comparison);

/* Counts the rows: "regressed: 2 regressed, 0 improved, 3 moved, 18 unchanged, 0 undecided". */
char *hr_comparison_headline(const hr_comparison *comparison);

#endif
