#include "workload.hpp"

#include <fmt/core.h>

#include <array>
#include <memory>
#include <set>

#include "blanch/core/random.hpp"
#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "peers.hpp"
#include "support/peak.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

template <Sample T>
struct Arrays {
    explicit Arrays(const NmfWorkload& w)
        : data(uneven(w.bins, w.frames, 1)),
          basis_start(uneven(w.bins, w.atoms, 2)),
          activations_start(uneven(w.atoms, w.frames, 3)),
          basis(basis_start),
          activations(activations_start) {}

    static Matrix<T> uneven(Index rows, Index columns, std::uint64_t seed) {
        Random random(seed);
        Matrix<T> values(rows, columns);
        for (T& value : detail::as_span(values))
            value = static_cast<T>(std::exp(random.gaussian()));
        return values;
    }

    Matrix<T> data;
    Matrix<T> basis_start;
    Matrix<T> activations_start;
    Matrix<T> basis;
    Matrix<T> activations;
};

/// The work, with the kernels held to an instruction set.
Work limited_to(InstructionSet set, Work work) {
    if (set == active_instruction_set()) return work;
    return [set, inner = std::move(work), before = active_instruction_set()] {
        limit_instruction_set(set);
        inner();
        limit_instruction_set(before);
    };
}

template <Divergence Kind, Sample T>
Work solver_for(const NmfWorkload& w, const std::shared_ptr<Arrays<T>>& a) {
    if (w.frames == 1 && w.update == NmfFactors::activations) {
        return [w, a, nmf = FrameNmf<T, Kind>(a->basis)]() mutable {
            a->activations = a->activations_start;
            nmf.solve(detail::as_span(a->data), detail::as_span(a->activations), w.iterations);
        };
    }
    return [w, a, nmf = BatchNmf<T, Kind>({w.bins, w.atoms, w.frames})]() mutable {
        a->activations = a->activations_start;
        if (w.update != NmfFactors::activations) a->basis = a->basis_start;  // As the peers do
        nmf.solve(a->data, a->basis, a->activations,
                  {.update = w.update, .max_iterations = w.iterations, .tolerance = 0});
    };
}

template <Sample T>
Work our_work(const NmfWorkload& w, const std::shared_ptr<Arrays<T>>& a) {
    return limited_to(w.set, w.divergence == Divergence::itakura_saito
                                 ? solver_for<Divergence::itakura_saito>(w, a)
                                 : solver_for<Divergence::kullback_leibler>(w, a));
}

template <Sample T>
Work peer_work(const NmfWorkload& w, const std::function<PeerSolver(const PeerProblem<T>&)>& make) {
    const auto a = std::make_shared<Arrays<T>>(w);
    const PeerSolver solve =
        make({w.divergence == Divergence::itakura_saito, w.update != NmfFactors::basis,
              w.update != NmfFactors::activations, w.bins, w.atoms, w.frames, a->data.data(),
              a->basis_start.data(), a->activations_start.data(), a->basis.data(),
              a->activations.data()});
    solve(w.iterations);
    const auto ours = std::make_shared<Arrays<T>>(w);
    our_work(w, ours)();
    const T tolerance = sizeof(T) == 4 ? T(1e-3) : T(1e-9);
    if (!ours->activations.isApprox(a->activations, tolerance) ||
        !ours->basis.isApprox(a->basis, tolerance)) {
        fail("the result differs from ours");
    }
    return [a, solve, iterations = w.iterations] { solve(iterations); };
}

/// No peers are built for the baseline instruction set of a processor that has a wider one.
std::vector<NmfPeer> peers_for(InstructionSet set) {
    if (set == widest_instruction_set()) return native_nmf_peers();
#if BLANCH_X86_DISPATCH
    if (set == InstructionSet::avx2) return avx2_nmf_peers();
#endif
    return {};
}

}  // namespace

std::string NmfWorkload::name(const std::string& who) const {
    constexpr std::array factors{"none", "activations", "basis", "both"};
    return fmt::format("nmf/{}/{}/{}/{}x{}x{}/{}_{}/{}",
                       divergence == Divergence::itakura_saito ? "is" : "kl",
                       in_double ? "double" : "float", name_of(set), bins, atoms, frames,
                       factors.at(static_cast<std::size_t>(update)), iterations, who);
}

double NmfWorkload::multiply_adds() const {
    const double products = divergence == Divergence::itakura_saito ? 3 : 2;
    return (update == NmfFactors::both ? 2 : 1) * products * bins * atoms * frames;
}

std::vector<std::string> add_nmf_benchmarks(const NmfWorkload& w) {
    static std::set<std::string> declared;
    const bool is_new = declared.insert(w.name("blanch")).second;
    if (is_new) {
        add(w.name("blanch"), [w] {
            return w.in_double ? our_work(w, std::make_shared<Arrays<double>>(w))
                               : our_work(w, std::make_shared<Arrays<float>>(w));
        });
    }
    std::vector<std::string> names;
    for (const NmfPeer& peer : peers_for(w.set)) {
        names.push_back(peer.name);
        if (!is_new) continue;
        add(w.name(peer.name), [w, peer] {
            note(fmt::format("{} for {}", peer.name, name_of(w.set)), peer.version);
            return w.in_double ? peer_work(w, peer.in_double) : peer_work(w, peer.in_float);
        });
    }
    return names;
}

void add_peak_benchmark(const NmfWorkload& w) {
    add(w.name("peak"), [w] {
        const auto run = w.in_double ? multiply_add_only<double> : multiply_add_only<float>;
        return limited_to(w.set, [run, count = w.multiply_adds() * w.iterations] { run(count); });
    });
}

}  // namespace blanch::bench
