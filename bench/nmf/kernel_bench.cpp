// The kernels against other libraries, iteration for iteration.

#include <fmt/core.h>

#include <array>
#include <utility>

#include "rows.hpp"

namespace blanch::bench {
namespace {

constexpr Divergence kl = Divergence::kullback_leibler;

void compare(const NmfWorkload& w, const std::vector<std::string>& peers, double target,
             bool in_summary = false) {
    std::string work =
        fmt::format("NMF: {} {} {}updates, {} x {}", w.iterations, w.divergence == kl ? "KL" : "IS",
                    w.update == NmfFactors::basis ? "basis " : "", w.bins, w.atoms);
    work += w.frames == 1 ? ", one frame" : fmt::format(", {} frames", w.frames);
    if (w.in_double) work += ", double";
    if (w.set != widest_instruction_set()) work += fmt::format(", on {}", name_of(w.set));
    add_nmf_ratio(w, {.work = work, .peers = peers, .target = target, .in_summary = in_summary});
}

void compare_paper_shapes() {
    const NmfWorkload is_frame;
    const NmfWorkload kl_frame{.divergence = kl, .bins = 257, .atoms = 80, .iterations = 10};
    compare(is_frame, general_peers, 2);
    compare(is_frame, all_peers, 1, true);
    add_peak_benchmark(is_frame);
    compare(is_frame, {"peak"}, 0.85);
    compare({.frames = 256}, {"OpenBLAS"}, 1.4);
    compare(kl_frame, general_peers, 2);
    for (const NmfFactors update : {NmfFactors::activations, NmfFactors::basis}) {
        compare(kl_block(update), all_peers, 1, update == NmfFactors::activations);
    }
    if (widest_instruction_set() < InstructionSet::avx512) return;
    for (NmfWorkload frame : {is_frame, kl_frame}) {
        frame.set = InstructionSet::avx2;
        compare(frame, general_peers, 1.7);
    }
}

void compare_other_shapes() {
    compare({.in_double = true}, all_peers, 1);
    compare({.in_double = true, .frames = 256}, all_peers, 1);
    constexpr std::array<std::pair<int, int>, 6> shapes{
        {{65, 16}, {131, 53}, {257, 80}, {251, 288}, {513, 128}, {1025, 300}}};
    for (const auto& [bins, atoms] : shapes) compare({.bins = bins, .atoms = atoms}, all_peers, 1);
    for (const auto& [bins, atoms] : {shapes.front(), shapes.back()}) {
        compare({.bins = bins, .atoms = atoms, .frames = 64}, all_peers, 1);
    }
}

/// Those that fill the vector registers badly.
void compare_weak_shapes() {
    for (const Divergence divergence : {Divergence::itakura_saito, kl}) {
        compare({.divergence = divergence, .frames = 8}, all_peers, 1);
        compare({.divergence = divergence, .bins = 1021, .atoms = 17}, all_peers, 1);
        compare({.divergence = divergence, .bins = 513, .atoms = 20}, all_peers, 1);
    }
    compare({.divergence = kl, .bins = 769, .atoms = 200, .frames = 100, .iterations = 10},
            all_peers, 1);
}

const Area area([] {
    compare_paper_shapes();
    compare_other_shapes();
    compare_weak_shapes();
});

}  // namespace
}  // namespace blanch::bench
