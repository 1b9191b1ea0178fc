#include "stats/student.h"

#include <math.h>

double hr_normal_tail(double z) {
    return erfc(z / M_SQRT2) / 2;
}

/* For whole degrees of freedom the distribution is a finite series in the angle atan(t / √ν). */
double hr_student_tail(double t, size_t freedom) {
    double angle = atan(t / sqrt((double)freedom));
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = freedom % 2 ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
    return fmax(0, (1 - within) / 2);
}

double hr_student_critical(double chance, size_t freedom) {
    double low = 0;
    double high = 1;
    while (hr_student_tail(high, freedom) > chance) {
        low = high;
        high *= 2;
    }
    for (int halving = 0; halving < 40; halving++) {
        double middle = (low + high) / 2;
        *(hr_student_tail(middle, freedom) > chance ? &low : &high) = middle;
    }
    return high;
}
