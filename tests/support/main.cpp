#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "blanch/core/instruction_set.hpp"

// BLANCH_TEST_ISA=sse2, avx2 or avx512 runs a whole suite on that instruction set.
int main(int argc, char** argv) {
    using blanch::InstructionSet;
    if (const char* wanted = std::getenv("BLANCH_TEST_ISA")) {
        for (const auto set :
             {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
            if (blanch::name_of(set) == wanted) blanch::limit_instruction_set(set);
        }
        std::cerr << "Instruction set: " << name_of(blanch::active_instruction_set()) << '\n';
    }
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
