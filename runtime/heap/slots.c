#include "heap/slots.h"

uint32_t hr_element_offsets[HR_PIECE_SLOTS];

void hr_slots_start(void) {
    for (uint32_t i = 0; i < HR_PIECE_SLOTS; i++) {
        hr_element_offsets[i] = i * (uint32_t)hr_ref_bytes();
    }
}
