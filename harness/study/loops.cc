// Tight loops, whose speed depends on where they lie. Each function has its benchmark's name.
#include "injection.h"

#include <benchmark/benchmark.h>

#include <array>
#include <cstdint>
#include <vector>

#define APART __attribute__((noinline))

using bytes = std::vector<unsigned char>;

APART static uint64_t sum(const bytes &text) {
    uint64_t total = 0;
    for (unsigned char each : text) {
        total += each;
    }
    return total;
}

APART static uint64_t words(const bytes &text) {
    uint64_t count = 0;
    bool is_inside = false;
    for (unsigned char each : text) {
        if (each == ' ' || each == '\n') {
            is_inside = false;
        } else if (!is_inside) {
            is_inside = true;
            count++;
        }
    }
    return count;
}

APART static uint64_t histogram(const bytes &text) {
    std::array<uint32_t, 128> counts = {};
    for (unsigned char each : text) {
        counts[each % counts.size()]++;
    }
    return counts[text[0] % counts.size()];
}

APART static uint64_t escape(const bytes &text) {
    uint64_t length = 0;
    for (unsigned char each : text) {
        switch (each) {
        case 'a':
        case 'e':
            length += 2;
            break;
        case 'k':
            length ^= 5;
            break;
        case 'q':
            length *= 3;
            break;
        default:
            length++;
        }
    }
    return length;
}

static void scan(benchmark::State &state, uint64_t (*function)(const bytes &), unsigned parity) {
    bytes text(size_t{20} * (100 + hr_study_percent[parity]));
    for (size_t i = 0; i < text.size(); i++) {
        text[i] = static_cast<unsigned char>(i % 7 == 6 ? ' ' : 'a' + i % 20);
    }
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(function(text));
    }
}
BENCHMARK_CAPTURE(scan, , sum, 0)->Name("sum-even");
BENCHMARK_CAPTURE(scan, , words, 1)->Name("words-odd");
BENCHMARK_CAPTURE(scan, , histogram, 0)->Name("histogram-even");
BENCHMARK_CAPTURE(scan, , escape, 1)->Name("escape-odd");
