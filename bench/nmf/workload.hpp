#pragma once

#include <string>
#include <vector>

#include "blanch/core/instruction_set.hpp"
#include "blanch/nmf/divergence.hpp"
#include "blanch/nmf/nmf_options.hpp"

namespace blanch::bench {

/// Plain iterations on a seeded problem. One frame runs on `FrameNmf`, more on `BatchNmf`.
struct NmfWorkload {
    Divergence divergence = Divergence::itakura_saito;
    bool in_double = false;
    InstructionSet set = widest_instruction_set();
    int bins = 129;
    int atoms = 47;
    int frames = 1;
    NmfFactors update = NmfFactors::activations;
    int iterations = 40;

    /// The name of the benchmark that runs it on `who`: "blanch", a peer or "peak".
    [[nodiscard]] std::string name(const std::string& who) const;

    /// Those of the matrix products in one iteration.
    [[nodiscard]] double multiply_adds() const;
};

/// Declares our benchmark and each peer's, unless they exist already. Returns the peers' names.
/// A peer's set-up fails unless its result agrees with ours.
std::vector<std::string> add_nmf_benchmarks(const NmfWorkload& workload);

/// Declares `workload.name("peak")`: as many multiply-adds, with nothing to load or wait for.
void add_peak_benchmark(const NmfWorkload& workload);

}  // namespace blanch::bench
