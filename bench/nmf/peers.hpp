#pragma once

// The multiplicative updates on other libraries. No Eigen type crosses this interface, since its
// two sides are built for different instruction sets.

#include <functional>
#include <string>
#include <vector>

namespace blanch::bench {

/// Column-major arrays that outlive the solver.
template <class T>
struct PeerProblem {
    bool itakura_saito;
    bool update_activations;
    bool update_basis;  ///< Kullback-Leibler only.
    int bins;
    int atoms;
    int frames;
    const T* data;
    const T* basis_start;
    const T* activations_start;
    T* basis;
    T* activations;
};

/// Runs this many iterations from the start.
using PeerSolver = std::function<void(int)>;

struct NmfPeer {
    std::string name;
    std::string version;
    std::function<PeerSolver(const PeerProblem<float>&)> in_float;
    std::function<PeerSolver(const PeerProblem<double>&)> in_double;
};

__attribute__((visibility("default"))) std::vector<NmfPeer> native_nmf_peers();
__attribute__((visibility("default"))) std::vector<NmfPeer> avx2_nmf_peers();

}  // namespace blanch::bench
