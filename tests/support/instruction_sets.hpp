#pragma once

#include <gtest/gtest.h>

#include "blanch/core/instruction_set.hpp"

namespace blanch::test {

/// Runs `check` once on each instruction set that this processor has.
template <class Check>
void on_every_instruction_set(const Check& check) {
    const InstructionSet before = active_instruction_set();
    for (const auto set :
         {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
        if (set > widest_instruction_set()) break;
        limit_instruction_set(set);
        SCOPED_TRACE(name_of(set));
        check();
    }
    limit_instruction_set(before);
}

}  // namespace blanch::test
