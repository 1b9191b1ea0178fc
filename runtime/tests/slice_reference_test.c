/* Replays the answers of Airlift Slice 0.44. */
#include "heaprig/direct.h"
#include "heaprig/slice_utf8.h"
#include "support/moving.h"
#include "support/reference.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    hr_thread *thread;
    hr_handle slice;
    const char *text[2]; /* the arguments */
    long long number[2];
    FILE *out;
} replay;

/* The caller frees the bytes. */
static uint8_t *from_hex(const char *hex, size_t *length) {
    *length = strspn(hex, "0123456789abcdef") / 2;
    uint8_t *bytes = malloc(*length + 1);
    for (size_t i = 0; i < *length; i++) {
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    }
    return bytes;
}

static hr_handle push_hex(hr_thread *thread, const char *hex) {
    size_t length;
    uint8_t *bytes = from_hex(hex, &length);
    hr_handle slice = push_slice(thread, bytes, length);
    free(bytes);
    return slice;
}

static hr_status say(const replay *row, long long number) {
    fprintf(row->out, "%lld", number);
    return HR_OK;
}

static hr_status say_hex(const replay *row, int digits, uint64_t number) {
    fprintf(row->out, "%0*" PRIx64, digits, number);
    return HR_OK;
}

static hr_status say_bytes(const replay *row) {
    fputs(hr_slice_length(row->slice) == 0 ? "-" : "", row->out);
    for (size_t i = 0; i < hr_slice_length(row->slice); i++) {
        uint8_t byte;
        HR_TRY(hr_slice_get_unsigned_byte(row->slice, i, &byte));
        say_hex(row, 2, byte);
    }
    return HR_OK;
}

static hr_status info(const replay *row) {
    fprintf(row->out, "%zu,%zu,%d,", hr_slice_length(row->slice),
            hr_slice_retained_size(row->slice), hr_slice_is_compact(row->slice));
    if (hr_is_null(hr_slice_base(row->slice))) {
        fputs("-", row->out);
        return HR_OK;
    }
    return say(row, (long long)hr_slice_offset(row->slice));
}

typedef hr_status range_function(hr_thread *, hr_handle, size_t, size_t, hr_handle);

static hr_status take_range(const replay *row, range_function *function) {
    return function(row->thread, row->slice, (size_t)row->number[0], (size_t)row->number[1],
                    row->slice);
}

static hr_status describe_range(const replay *row, range_function *function) {
    HR_TRY(take_range(row, function));
    info(row);
    fputs(",", row->out);
    return say_bytes(row);
}

static hr_status view(const replay *row) {
    return describe_range(row, hr_slice_view);
}

static hr_status copy_of(const replay *row) {
    return describe_range(row, hr_slice_copy_of);
}

static hr_status hash_code(const replay *row) {
    return say(row, hr_slice_hash_code(row->thread, row->slice));
}

static uint64_t seed_of(const replay *row) {
    return strtoull(row->text[0], NULL, 16);
}

static hr_status xxhash64(const replay *row) {
    return say_hex(row, 16, hr_slice_xxhash64(row->thread, row->slice, seed_of(row)));
}

static hr_status murmur3_32(const replay *row) {
    return say_hex(row, 8, hr_slice_murmur3_32(row->thread, row->slice, (uint32_t)seed_of(row)));
}

static hr_status murmur3_128(const replay *row) {
    hr_hash128 hash = hr_slice_murmur3_128(row->thread, row->slice, seed_of(row));
    say_hex(row, 16, __builtin_bswap64(hash.low));
    return say_hex(row, 16, __builtin_bswap64(hash.high));
}

static hr_status compare(const replay *row) {
    int order = hr_slice_compare(row->thread, row->slice, push_hex(row->thread, row->text[0]));
    return say(row, (order > 0) - (order < 0));
}

static hr_status equals(const replay *row) {
    return say(row, hr_slice_equals(row->thread, row->slice, push_hex(row->thread, row->text[0])));
}

static hr_status index_of(const replay *row) {
    hr_handle pattern = push_hex(row->thread, row->text[0]);
    return say(row, hr_slice_index_of(row->thread, row->slice, pattern, (size_t)row->number[1]));
}

static hr_status index_of_byte(const replay *row) {
    ptrdiff_t index;
    HR_TRY(hr_slice_index_of_byte(row->thread, row->slice, (int)row->number[0], &index));
    return say(row, index);
}

#define GET(name, type, answer)                                                                    \
    static hr_status get_##name(const replay *row) {                                               \
        type value;                                                                                \
        HR_TRY(hr_slice_get_##name(row->slice, (size_t)row->number[0], &value));                   \
        return answer;                                                                             \
    }
#define GET_NUMBER(name, type, primitive) GET(name, type, say(row, value))
#define GET_AND_SET(name, type)                                                                    \
    GET_NUMBER(name, type, name)                                                                   \
    static hr_status set_##name(const replay *row) {                                               \
        HR_TRY(hr_slice_set_##name(row->slice, (size_t)row->number[0], (type)row->number[1]));     \
        return say_bytes(row);                                                                     \
    }
GET_AND_SET(byte, int8_t)
GET_AND_SET(short, int16_t)
GET_AND_SET(int, int32_t)
GET_AND_SET(long, int64_t)
HR_EACH_UNSIGNED_VALUE(GET_NUMBER)
GET(float, float, say_hex(row, 8, (uint32_t)hr_unsafe_get_int_at(&value)))
GET(double, double, say_hex(row, 16, (uint64_t)hr_unsafe_get_long_at(&value)))

static hr_status ensure_size(const replay *row) {
    HR_TRY(hr_slice_ensure_size(row->thread, row->slice, (size_t)row->number[0], row->slice));
    return say(row, (long long)hr_slice_length(row->slice));
}

static hr_status is_ascii(const replay *row) {
    return say(row, hr_utf8_is_ascii(row->thread, row->slice));
}

static hr_status count_code_points(const replay *row) {
    return say(row, (long long)hr_utf8_count_code_points(row->thread, row->slice));
}

static hr_status offset_of_code_point(const replay *row) {
    return say(row,
               hr_utf8_offset_of_code_point(row->thread, row->slice, 0, (size_t)row->number[0]));
}

static hr_status substring(const replay *row) {
    HR_TRY(take_range(row, hr_utf8_substring));
    return say_bytes(row);
}

static hr_status reverse(const replay *row) {
    HR_TRY(hr_utf8_reverse(row->thread, row->slice, row->slice));
    return say_bytes(row);
}

static hr_status fix_invalid(const replay *row) {
    HR_TRY(hr_utf8_fix_invalid(row->thread, row->slice, HR_REPLACEMENT_CODE_POINT, row->slice));
    return say_bytes(row);
}

static const struct {
    const char *name;
    hr_status (*run)(const replay *row);
} operations[] = {
    {"info", info},
    {"slice", view},
    {"copyOf", copy_of},
    {"hashCode", hash_code},
    {"xxHash64", xxhash64},
    {"murmur3_32", murmur3_32},
    {"murmur3_128", murmur3_128},
    {"compareTo", compare},
    {"equals", equals},
    {"indexOf", index_of},
    {"indexOfByte", index_of_byte},
    {"getByte", get_byte},
    {"getShort", get_short},
    {"getInt", get_int},
    {"getLong", get_long},
    {"getFloat", get_float},
    {"getDouble", get_double},
    {"getUnsignedByte", get_unsigned_byte},
    {"getUnsignedShort", get_unsigned_short},
    {"getUnsignedInt", get_unsigned_int},
    {"setByte", set_byte},
    {"setShort", set_short},
    {"setInt", set_int},
    {"setLong", set_long},
    {"ensureSize", ensure_size},
    {"isAscii", is_ascii},
    {"countCodePoints", count_code_points},
    {"offsetOfCodePoint", offset_of_code_point},
    {"substring", substring},
    {"reverse", reverse},
    {"fixInvalidUtf8", fix_invalid},
};

static hr_status wrap(const reference_table *table, hr_thread *thread, hr_handle slice) {
    size_t bytes;
    uint8_t *data = from_hex(reference_text(table, "data"), &bytes);
    range_function *function = hr_slice_wrap_array;
    if (reference_is(table, "backing", "direct")) {
        OK(hr_direct_allocate(thread, (int64_t)bytes, slice));
        OK(hr_unsafe_copy_memory(thread, HR_NO_BASE, (uintptr_t)data, HR_NO_BASE,
                                 (uintptr_t)hr_direct_address(hr_get(slice)), bytes));
        function = hr_slice_wrap_direct;
    } else {
        hr_kind element = 0;
        while (!reference_is(table, "backing", hr_kind_name(element))) {
            REQUIRE(++element < HR_REF);
        }
        hr_set(slice, fixture_array(thread, element, bytes / hr_unsafe_array_index_scale(element)));
        OK(hr_unsafe_copy_memory(thread, HR_NO_BASE, (uintptr_t)data, slice,
                                 hr_unsafe_array_base_offset(element), bytes));
    }
    free(data);
    return function(thread, slice, (size_t)reference_number(table, "offset"),
                    (size_t)reference_number(table, "length"), slice);
}

static void replay_row(reference_table *table, hr_thread *thread) {
    size_t operation = 0;
    while (!reference_is(table, "op", operations[operation].name)) {
        REQUIRE(++operation < COUNT_OF(operations));
    }
    char *answer = NULL;
    size_t length = 0;
    const char *arguments = reference_text(table, "args");
    const char *second = strchr(arguments, ',') ? strchr(arguments, ',') + 1 : "";
    replay row = {thread,
                  hr_push(thread, HR_NULL),
                  {arguments, second},
                  {strtoll(arguments, NULL, 10), strtoll(second, NULL, 10)},
                  open_memstream(&answer, &length)};
    hr_status status = wrap(table, thread, row.slice);
    if (status == HR_OK) {
        status = operations[operation].run(&row);
    }
    fclose(row.out);
    reference_expect(table, "result",
                     status == HR_OK              ? answer
                     : status == HR_OUT_OF_BOUNDS ? "!bounds"
                     : status == HR_BAD_ARGUMENT  ? "!argument"
                                                  : hr_last_error());
    free(answer);
    hr_pop(thread, row.slice);
}

static const hr_options setups[] = {{0}, {.collector = HR_SEMISPACE, .stress = 1, .verify = true}};

TEST_EACH(every_operation_answers_as_airlift_does, COUNT_OF(setups)) {
    hr_thread *thread = fixture_start(setups[_i]);
    reference_table *table = reference_open("slice.tsv");
    while (reference_next(table)) {
        replay_row(table, thread);
    }
    reference_close(table);
    fixture_stop(thread);
}
