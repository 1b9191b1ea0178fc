/* Machine instructions of x86-64, as they would be wherever a linker put them. */
#ifndef HR_WITNESS_INSTRUCTION_H
#define HR_WITNESS_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes of a file, and the address that they are loaded at. */
typedef struct {
    const uint8_t *bytes;
    uint64_t start, end;
} hr_region;

static inline bool hr_region_holds(const hr_region *region, uint64_t address) {
    return region->start <= address && address < region->end;
}

typedef struct {
    uint64_t address; /* 0 for none */
    unsigned bytes;   /* that are used there; 0 if the address is only taken */
} hr_reference;

typedef struct {
    uint64_t hash; /* of the operation and its operands, with addresses left out */
    unsigned operation;
    unsigned length;
    hr_reference targets[2]; /* the addresses that were left out, but for a branch's */
    bool is_padding;
    bool falls_through;
    bool asks_processor; /* which features it has */
} hr_instruction;

/* A constant counts as an address if `fixed` holds it: that is all of an executable which is not
 * position-independent, and otherwise empty. Returns false for bytes that it does not know. */
bool hr_instruction_decode(const hr_region *text, const hr_region *fixed, uint64_t address,
                           hr_instruction *instruction);

/* Mixes two values in their order. */
uint64_t hr_hash_pair(uint64_t first, uint64_t second);

#endif
