/* The vector and the portable loops against plain ones, on ranges that touch protected pages. */
#include "../slice/kernels.h"
#include "../slice/stripes.h"
#include "heaprig/slice_utf8.h"
#include "support/fixture.h"

#include <sys/mman.h>

enum { ROOM = 65536 };

static const hr_kernel_set *const sets[] = {&hr_kernels, &hr_portable_kernels};

static void require_set(int index) {
    if (sets[index] == &hr_kernels && hr_kernels.is_ascii == hr_portable_kernels.is_ascii) {
        SKIP("the vector loops need AVX2, BMI2 and POPCNT");
    }
}

static uint8_t *guarded_room(void) {
    uint8_t *pages = mmap(NULL, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED && mprotect(pages + ROOM, ROOM, PROT_READ | PROT_WRITE) == 0);
    return pages + ROOM;
}

/* Against one guard or the other, or at any alignment. */
static uint8_t *random_place(uint64_t *seed, uint8_t *room, size_t length) {
    size_t offsets[] = {0, ROOM - length, fixture_random(seed, 64)};
    return room + offsets[fixture_random(seed, COUNT_OF(offsets))];
}

TEST_EACH(one_high_byte_anywhere_is_not_ascii, COUNT_OF(sets)) {
    require_set(_i);
    uint8_t *room = guarded_room();
    uint64_t seed = fixture_seed(1);
    for (size_t length = 0; length < 330; length++) {
        uint8_t *bytes = random_place(&seed, room, length);
        memset(room, 0xFF, 512);
        memset(bytes, 0x7F, length);
        REQUIRE(sets[_i]->is_ascii(bytes, length));
        for (size_t i = 0; i < length; i++) {
            bytes[i] = 0x80;
            REQUIRE(!sets[_i]->is_ascii(bytes, length));
            bytes[i] = 0;
        }
    }
}

TEST_EACH(starts_are_counted_at_every_length, COUNT_OF(sets)) {
    require_set(_i);
    uint8_t *room = guarded_room();
    uint64_t seed = fixture_seed(2);
    for (size_t i = 0; i < ROOM; i++) {
        room[i] = (uint8_t)fixture_random(&seed, 256);
    }
    for (size_t length = 0; length < 40000; length += 1 + length / 200) {
        const uint8_t *bytes = random_place(&seed, room, length);
        size_t starts = 0;
        for (size_t i = 0; i < length; i++) {
            starts += bytes[i] < 0x80 || bytes[i] > 0xBF;
        }
        REQUIRE(sets[_i]->count_starts(bytes, length) == starts);
    }
    memset(room, 0x80, ROOM);
    ck_assert_uint_eq(sets[_i]->count_starts(room, ROOM), 0);
}

TEST_EACH(the_first_match_is_found_in_repetitive_and_varied_text, COUNT_OF(sets)) {
    require_set(_i);
    uint8_t *room = guarded_room();
    uint64_t seed = fixture_seed(3);
    for (int round = 0; round < 6000; round++) {
        uint8_t pattern[70];
        size_t pattern_length = 2 + fixture_random(&seed, round % 2 ? 6 : sizeof pattern - 1);
        size_t length = pattern_length + fixture_random(&seed, round % 3 ? 600 : 40);
        size_t letters = 2 + fixture_random(&seed, round % 5 ? 3 : 200);
        uint8_t *bytes = random_place(&seed, room, length);
        for (size_t i = 0; i < length; i++) {
            bytes[i] = (uint8_t)fixture_random(&seed, letters);
        }
        size_t starts = length - pattern_length + 1;
        memcpy(pattern, bytes + (round % 7 ? fixture_random(&seed, starts) : starts - 1),
               pattern_length);
        pattern[fixture_random(&seed, pattern_length)] ^= (uint8_t)fixture_random(&seed, 2);
        size_t first = 0;
        while (first < starts && memcmp(bytes + first, pattern, pattern_length) != 0) {
            first++;
        }
        REQUIRE(sets[_i]->find(bytes, length, pattern, pattern_length) ==
                (first < starts ? bytes + first : NULL));
    }
}

TEST_EACH(lanes_give_the_librarys_hash, COUNT_OF(sets)) {
    require_set(_i);
    uint8_t *room = guarded_room();
    uint64_t seed = fixture_seed(5);
    for (size_t i = 0; i < ROOM; i++) {
        room[i] = (uint8_t)fixture_random(&seed, 256);
    }
    for (size_t length = HR_STRIPE_BYTES; length < 400; length++) {
        const uint8_t *bytes = random_place(&seed, room, length);
        hr_hash_lanes lanes = hr_lanes_start(seed);
        sets[_i]->hash_stripes(&lanes, bytes, length);
        REQUIRE(hr_lanes_finish(lanes, bytes, length) == XXH64(bytes, length, seed));
        REQUIRE(sets[_i]->hash(bytes, length, seed) == XXH64(bytes, length, seed));
    }
}

static hr_handle push_random(hr_thread *thread, uint64_t *seed, uint8_t *room, size_t length) {
    static const uint8_t letters[] = {0, 0x80, 0xC0};
    uint8_t *bytes = random_place(seed, room, length);
    for (size_t i = 0; i < length; i++) {
        bytes[i] = letters[fixture_random(seed, sizeof letters)];
    }
    hr_handle slice = hr_push(thread, HR_NULL);
    OK(hr_slice_wrap_memory(thread, bytes, length, HR_NO_BASE, slice));
    return slice;
}

static int sign(int order) {
    return (order > 0) - (order < 0);
}

TEST(the_inline_paths_agree_with_the_c_library) {
    hr_thread *thread = fixture_start((hr_options){0});
    uint8_t *rooms[] = {guarded_room(), guarded_room()};
    uint64_t seed = fixture_seed(6);
    for (int round = 0; round < 100000; round++) {
        size_t length = 1 + fixture_random(&seed, round % 2 ? 50 : 140);
        size_t part = 1 + fixture_random(&seed, round % 3 && length > 18 ? 18 : length);
        hr_handle text = push_random(thread, &seed, rooms[0], length);
        hr_handle other = push_random(thread, &seed, rooms[1], part);
        const uint8_t *a = hr_slice_span(text).bytes;
        uint8_t *b = hr_slice_span(other).bytes;
        memcpy(b, a + (round % 5 ? fixture_random(&seed, length - part + 1) : 0), part);
        b[fixture_random(&seed, part)] ^= round % 7 ? 0 : 0x80;

        size_t start = round % 4 ? 0 : fixture_random(&seed, length);
        const uint8_t *found = memmem(a + start, length - start, b, part);
        REQUIRE(hr_slice_index_of(thread, text, other, start) == (found ? found - a : -1));
        int order = memcmp(a, b, part) ?: length > part;
        REQUIRE(sign(hr_slice_compare(thread, text, other)) == sign(order));
        REQUIRE(hr_slice_equals(thread, text, other) == (order == 0));
        size_t starts = 0;
        for (size_t i = 0; i < length; i++) {
            starts += a[i] != 0x80;
        }
        REQUIRE(hr_utf8_count_code_points(thread, text) == starts);
        hr_pop(thread, text);
    }
    fixture_stop(thread);
}

/* By the table of RFC 3629; 0 if the sequence is invalid. */
static size_t valid_length(const uint8_t *at, size_t available) {
    size_t length = *at < 0x80   ? 1
                    : *at < 0xC2 ? 0
                    : *at < 0xE0 ? 2
                    : *at < 0xF0 ? 3
                    : *at < 0xF5 ? 4
                                 : 0;
    uint8_t low = *at == 0xE0 ? 0xA0 : *at == 0xF0 ? 0x90 : 0x80;
    uint8_t high = *at == 0xED ? 0x9F : *at == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF) {
        if (i == available || at[i] < low || at[i] > high) {
            return 0;
        }
    }
    return length;
}

TEST_EACH(only_whole_valid_sequences_are_skipped, COUNT_OF(sets)) {
    require_set(_i);
    static const char *const units[] = {"a",      "\xC2\x80",   "\u0800",    "\uD7FF",
                                        "\uFFFF", "\U00010000", "\U0010FFFF"};
    static const uint8_t damage[] = {0,    0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0,
                                     0xC1, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF5, 0xFF};
    uint8_t *room = guarded_room();
    uint64_t seed = fixture_seed(4);
    for (int round = 0; round < 50000; round++) {
        char text[160];
        size_t length = 1 + fixture_random(&seed, 140);
        for (char *end = text; end < text + length;) {
            end = stpcpy(end, units[fixture_random(&seed, COUNT_OF(units))]);
        }
        uint8_t *bytes = memcpy(random_place(&seed, room, length), text, length);
        bytes[fixture_random(&seed, length)] = damage[fixture_random(&seed, sizeof damage)];
        size_t skipped = sets[_i]->skip_valid(bytes, length);
        REQUIRE(skipped <= length);
        for (size_t at = 0, step; at < skipped; at += step) {
            step = valid_length(bytes + at, skipped - at);
            REQUIRE(step > 0);
        }
    }
    memset(room, 'a', 100);
    ck_assert_uint_eq(sets[_i]->skip_valid(room, 100), 100);
}
