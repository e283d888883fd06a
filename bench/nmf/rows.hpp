#pragma once

#include <string>
#include <vector>

#include "support/suite.hpp"
#include "workload.hpp"

namespace blanch::bench {

inline const std::vector<std::string> general_peers{"Eigen", "OpenBLAS"};
inline const std::vector<std::string> all_peers{"Eigen", "OpenBLAS", "libxsmm"};

/// The second paper's block.
inline NmfWorkload kl_block(NmfFactors update) {
    return {.divergence = Divergence::kullback_leibler,
            .bins = 257,
            .atoms = 80,
            .frames = 300,
            .update = update,
            .iterations = 100};
}

/// Declares a workload's benchmarks, and a row against the fastest of `ratio.peers` on it. Our side
/// is the same workload, unless `ratio.ours` names another benchmark.
inline void add_nmf_ratio(const NmfWorkload& workload, Ratio ratio) {
    add_nmf_benchmarks(workload);
    if (ratio.ours.empty()) ratio.ours = workload.name("blanch");
    for (std::string& peer : ratio.peers) peer = workload.name(peer);
    add_ratio(std::move(ratio));
}

}  // namespace blanch::bench
