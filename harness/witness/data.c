#include "witness/data.h"

#include "support/list.h"

#include <string.h>

#include <xxhash.h>

enum { SHORTEST_STRING = 2 };

/* Each type that is sorted or searched here starts with its address. */
static int by_address(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static guint count_below(const GArray *sorted, uint64_t address) {
    size_t size = g_array_get_element_size((GArray *)sorted);
    guint low = 0;
    for (guint high = sorted->len; low < high;) {
        guint middle = (low + high) / 2;
        if (by_address(sorted->data + middle * size, &address) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

hr_datum *hr_datum_at(const hr_image *image, uint64_t address) {
    guint count = count_below(image->data, address + 1);
    hr_datum *datum = count ? &g_array_index(image->data, hr_datum, count - 1) : NULL;
    return datum && address < datum->end ? datum : NULL;
}

uint64_t hr_target_hash(const hr_image *image, uint64_t address) {
    const hr_datum *datum = hr_datum_at(image, address);
    return datum && datum->hash ? hr_hash_pair(datum->hash, address - datum->start) : 0;
}

uint64_t hr_datum_reach(const hr_image *image, const hr_datum *datum, GHashTable *reached) {
    if (!datum || !g_hash_table_add(reached, (void *)datum)) {
        return 0;
    }
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, (void *)datum);
    uint64_t sum = 0;
    while (waiting->len) {
        datum = g_ptr_array_steal_index(waiting, waiting->len - 1);
        sum += datum->hash;
        for (guint i = datum->first_pointer; i < datum->end_pointer; i++) {
            hr_datum *next =
                hr_datum_at(image, g_array_index(image->pointers, hr_pointer, i).target);
            if (next && g_hash_table_add(reached, next)) {
                g_ptr_array_add(waiting, next);
            }
        }
    }
    return sum;
}

/* An executable at a fixed address needs no relocations, so its pointers only look like ones. */
static void guess_pointers(hr_image *image, const hr_region *region) {
    hr_pointer pointer = {.address = (region->start + 7) & ~UINT64_C(7)};
    for (; pointer.address + sizeof pointer.target <= region->end; pointer.address += 8) {
        memcpy(&pointer.target, region->bytes + (pointer.address - region->start),
               sizeof pointer.target);
        if (hr_region_holds(&image->fixed, pointer.target)) {
            g_array_append_val(image->pointers, pointer);
        }
    }
}

/* Each hr_reference that an instruction or a pointer makes, by address. */
static GArray *find_references(const hr_image *image) {
    GArray *references = g_array_new(FALSE, FALSE, sizeof(hr_reference));
    for (uint64_t address = image->text.start; address < image->text.end;) {
        hr_instruction found = {.length = 1};
        hr_instruction_decode(&image->text, &image->fixed, address, &found);
        g_array_append_vals(references, found.targets,
                            (guint)(found.targets[0].address != 0) +
                                (found.targets[1].address != 0));
        address += found.length;
    }
    HR_EACH(const hr_pointer, pointer, image->pointers) {
        g_array_append_vals(references, &(hr_reference){pointer->target, 0}, 1);
    }
    g_array_sort(references, by_address);
    return references;
}

/* With its final zero; 0 if no string starts there. */
static uint64_t string_length(const hr_region *region, uint64_t start) {
    const char *text = (const char *)region->bytes + (start - region->start);
    uint64_t length = 0;
    uint64_t left = region->end - start;
    while (length < left && (g_ascii_isprint(text[length]) || g_ascii_isspace(text[length]))) {
        length++;
    }
    return length >= SHORTEST_STRING && length < left && !text[length] ? length + 1 : 0;
}

/* The table of a `switch` holds the distances from itself to the cases. */
static void blank_jumps(const hr_image *image, uint64_t start, uint8_t *bytes, size_t length) {
    int32_t distance = 0;
    for (size_t at = 0; at + sizeof distance <= length; at += sizeof distance) {
        memcpy(&distance, bytes + at, sizeof distance);
        if (!hr_region_holds(&image->text, start + (uint64_t)(int64_t)distance)) {
            return;
        }
        memset(bytes + at, 0, sizeof distance);
    }
}

/* Two builds have their sources in different folders. */
static uint64_t hash_bytes(const hr_image *image, const hr_region *region, const hr_datum *datum) {
    const uint8_t *original = region->bytes + (datum->start - region->start);
    size_t length = datum->end - datum->start + datum->overlap;
    if (*original == '/' && datum->end_pointer == datum->first_pointer &&
        string_length(region, datum->start) == length) {
        const char *name = strrchr((const char *)original, '/');
        return XXH3_64bits(name, strlen(name));
    }
    g_autofree uint8_t *bytes = g_memdup2(original, length);
    for (guint i = datum->first_pointer; i < datum->end_pointer; i++) {
        size_t at = g_array_index(image->pointers, hr_pointer, i).address - datum->start;
        memset(bytes + at, 0, MIN(sizeof(uint64_t), length - at));
    }
    if (datum->is_open_ended) {
        blank_jumps(image, datum->start, bytes, length);
    }
    while (length && !bytes[length - 1]) {
        length--;
    }
    return length ? XXH3_64bits(bytes, length) : 0;
}

/* The most that is used at an address, if that is all that anything does with it; or else 0. */
static uint64_t bytes_used(const GArray *references, guint first, guint end) {
    unsigned most = 0;
    for (guint i = first; i < end; i++) {
        unsigned bytes = g_array_index(references, hr_reference, i).bytes;
        if (!bytes) {
            return 0;
        }
        most = MAX(most, bytes);
    }
    return most;
}

/* A piece with no symbol ends where the next is referred to, unless it is a constant or a string.
 * Those may also overlap the next, as a linker lets one string end in another. In a stripped file
 * any piece but a string might be part of a table that begins earlier. */
static hr_datum cut_unnamed(const hr_image *image, const hr_region *region, uint64_t start,
                            uint64_t end, const GArray *references) {
    guint first = count_below(references, start);
    guint next = count_below(references, start + 1);
    const hr_reference *following = hr_element_at(references, next);
    end = following ? MIN(end, following->address) : end;
    bool is_pointer =
        count_below(image->pointers, start) != count_below(image->pointers, start + 1);
    uint64_t used = MIN(bytes_used(references, first, next), region->end - start);
    uint64_t string = is_pointer || used ? 0 : string_length(region, start);
    uint64_t own_end = used || string ? start + used + string : end;
    return (hr_datum){start, MIN(end, own_end), .overlap = own_end - MIN(end, own_end),
                      .is_open_ended = !used && !string,
                      .is_adrift = first == next || (!string && !image->has_symbols)};
}

/* Takes the next symbol, and its aliases and parts with it. */
static hr_datum cut_named(const GArray *symbols, guint *next, const hr_region *region,
                          const GArray *references) {
    hr_datum datum = g_array_index(symbols, hr_datum, *next);
    for (const hr_datum *each; *next < symbols->len &&
                               (each = &g_array_index(symbols, hr_datum, *next))->start < datum.end;
         (*next)++) {
        datum.end = MIN(MAX(datum.end, each->end), region->end);
        datum.name = datum.name ?: each->name;
    }
    datum.is_adrift = count_below(references, datum.start) == count_below(references, datum.end);
    return datum;
}

static void cut_region(hr_image *image, const hr_region *region, const GArray *symbols,
                       const GArray *references) {
    guint next = count_below(symbols, region->start);
    for (uint64_t start = region->start; start < region->end;) {
        uint64_t named =
            next < symbols->len ? g_array_index(symbols, hr_datum, next).start : region->end;
        hr_datum datum =
            named == start ? cut_named(symbols, &next, region, references)
                           : cut_unnamed(image, region, start, MIN(named, region->end), references);
        datum.first_pointer = count_below(image->pointers, datum.start);
        datum.end_pointer = count_below(image->pointers, datum.end);
        datum.hash = hash_bytes(image, region, &datum);
        g_array_append_val(image->data, datum);
        start = datum.end;
    }
}

/* A pointer stands for the bytes that it points to. */
static void hash_pointers(hr_image *image) {
    g_autofree uint64_t *sums = g_new0(uint64_t, image->data->len);
    for (guint d = 0; d < image->data->len; d++) {
        const hr_datum *datum = &g_array_index(image->data, hr_datum, d);
        for (guint i = datum->first_pointer; i < datum->end_pointer; i++) {
            const hr_pointer *pointer = &g_array_index(image->pointers, hr_pointer, i);
            uint64_t target = hr_target_hash(image, pointer->target);
            sums[d] += target ? hr_hash_pair(pointer->address - datum->start, target) : 0;
        }
    }
    for (guint d = 0; d < image->data->len; d++) {
        g_array_index(image->data, hr_datum, d).hash += sums[d];
    }
}

void hr_image_cut_data(hr_image *image) {
    g_autoptr(GArray) symbols = image->data;
    image->data = g_array_new(FALSE, FALSE, sizeof(hr_datum));
    for (guint i = 0; i < image->regions->len; i++) {
        guess_pointers(image, &g_array_index(image->regions, hr_region, i));
    }
    g_array_sort(symbols, by_address);
    g_array_sort(image->pointers, by_address);
    g_autoptr(GArray) references = find_references(image);
    for (guint i = 0; i < image->regions->len; i++) {
        cut_region(image, &g_array_index(image->regions, hr_region, i), symbols, references);
    }
    g_array_sort(image->data, by_address);
    hash_pointers(image);
}
