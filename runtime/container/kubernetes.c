/* How the kubelet and runc turn a container's CPU request and limit into cgroup settings. */
#include <heaprig/container.h>

#include <sys/param.h>

enum {
    MIN_SHARES = 2,
    MAX_SHARES = 262144,
    DEFAULT_WEIGHT = 100,
    MAX_WEIGHT = 10000,
};

uint32_t hr_cpu_shares_for_request(uint64_t request_millicpus) {
    uint64_t shares = MIN(request_millicpus, MAX_SHARES) * HR_DEFAULT_CPU_SHARES / 1000;
    return (uint32_t)MIN(MAX(shares, MIN_SHARES), MAX_SHARES);
}

uint64_t hr_cpu_quota_us_for_limit(uint64_t limit_millicpus, uint64_t period_us) {
    return MAX(MIN(limit_millicpus, UINT32_MAX) * period_us / 1000, HR_MIN_CPU_QUOTA_US);
}

/* By repeated squaring, which spares every embedding program the loading of libm. */
static double binary_logarithm(uint32_t number) {
    int whole = 31 - __builtin_clz(number);
    double mantissa = (double)number / (double)(1U << whole);
    double logarithm = whole;
    for (int bit = 1; bit <= 40; bit++) {
        mantissa *= mantissa;
        if (mantissa >= 2) {
            mantissa /= 2;
            logarithm += 1 / (double)(1ULL << bit);
        }
    }
    return logarithm;
}

/* Whether runc's curve, 10^((L² + 125 L) / 612 − 7/34) with L = log₂ shares, is above `weight`. */
static bool curve_exceeds(uint32_t shares, uint32_t weight) {
    double l = binary_logarithm(shares);
    double exponent = (l * l + 125 * l) / 612 - 7.0 / 34;
    return exponent * binary_logarithm(10) > binary_logarithm(weight) + 1e-9;
}

uint32_t hr_cpu_weight_for_shares(uint32_t shares) {
    uint32_t low = 1;
    uint32_t high = shares < HR_DEFAULT_CPU_SHARES ? DEFAULT_WEIGHT - 1 : MAX_WEIGHT;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (curve_exceeds(MAX(shares, MIN_SHARES), middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The fewest shares that give the weight, so that a request of N CPUs never reads as N + 1. */
uint32_t hr_cpu_shares_for_weight(uint32_t weight) {
    if (weight == DEFAULT_WEIGHT) {
        return HR_DEFAULT_CPU_SHARES;
    }
    uint32_t low = MIN_SHARES;
    uint32_t high = weight <= 1 ? MIN_SHARES : MAX_SHARES;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (curve_exceeds(middle, weight - 1)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}
