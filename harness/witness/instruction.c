#include "witness/instruction.h"

#include <capstone/capstone.h>
#include <xxhash.h>

uint64_t hr_hash_pair(uint64_t first, uint64_t second) {
    return XXH3_64bits((const uint64_t[]){first, second}, 2 * sizeof first);
}

static void mix(hr_instruction *instruction, uint64_t value) {
    instruction->hash = hr_hash_pair(instruction->hash, value);
}

static void mix_constant(hr_instruction *instruction, hr_reference value, bool is_address) {
    if (is_address) {
        instruction->targets[instruction->targets[0].address != 0] = value;
    }
    mix(instruction, is_address ? 0 : value.address);
}

static void mix_operand(hr_instruction *instruction, const cs_x86_op *operand, uint64_t next,
                        const hr_region *fixed) {
    mix(instruction, (uint64_t)operand->type << 8 | operand->size);
    if (operand->type == X86_OP_REG) {
        mix(instruction, operand->reg);
    } else if (operand->type == X86_OP_IMM) {
        uint64_t value = (uint64_t)operand->imm;
        mix_constant(instruction, (hr_reference){value, 0}, hr_region_holds(fixed, value));
    } else if (operand->type == X86_OP_MEM) {
        const x86_op_mem *memory = &operand->mem;
        mix(instruction, (uint64_t)memory->segment << 48 | (uint64_t)memory->base << 32 |
                             (uint64_t)memory->index << 16 | (uint64_t)memory->scale);
        bool is_relative = memory->base == X86_REG_RIP;
        uint64_t value = (uint64_t)memory->disp + (is_relative ? next : 0);
        bool is_used = instruction->operation != X86_INS_LEA && memory->index == X86_REG_INVALID &&
                       (is_relative || memory->base == X86_REG_INVALID);
        mix_constant(instruction, (hr_reference){value, is_used ? operand->size : 0},
                     is_relative || hr_region_holds(fixed, value));
    }
}

bool hr_instruction_decode(const hr_region *text, const hr_region *fixed, uint64_t address,
                           hr_instruction *instruction) {
    static csh decoder;
    static cs_insn *decoded;
    if (!decoded && cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) == CS_ERR_OK) {
        cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
        decoded = cs_malloc(decoder);
    }
    if (!decoded || !hr_region_holds(text, address)) {
        return false;
    }
    const uint8_t *bytes = text->bytes + (address - text->start);
    size_t left = text->end - address;
    uint64_t next = address;
    if (!cs_disasm_iter(decoder, &bytes, &left, &next, decoded)) {
        return false;
    }
    unsigned id = decoded->id;
    *instruction = (hr_instruction){.hash = id,
                                    .operation = id,
                                    .length = decoded->size,
                                    .is_padding = id == X86_INS_NOP,
                                    .falls_through = id != X86_INS_JMP && id != X86_INS_RET,
                                    .asks_processor = id == X86_INS_CPUID};
    const cs_x86 *detail = &decoded->detail->x86;
    bool is_branch = cs_insn_group(decoder, decoded, CS_GRP_JUMP) ||
                     cs_insn_group(decoder, decoded, CS_GRP_CALL);
    mix(instruction, detail->prefix[0]); /* lock, or a repetition */
    for (const cs_x86_op *each = detail->operands; each < detail->operands + detail->op_count;
         each++) {
        if (!is_branch || each->type != X86_OP_IMM) {
            mix_operand(instruction, each, next, fixed);
        }
    }
    return true;
}
