#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/core/types.hpp"

namespace blanch {

/// The life cycle that every processor of audio shares.
template <class P>
concept AudioProcessor = Sample<typename P::Scalar> &&
    requires(P processor, std::span<const typename P::Scalar> in,
             std::span<typename P::Scalar> out) {
    processor.process(in, out);
    processor.flush(out);
    processor.reset();
    { processor.latency() } -> std::convertible_to<std::size_t>;
};

/// Runs a whole signal through a processor from its start. The result is as long as the signal
/// and aligned with it.
template <AudioProcessor Processor>
std::vector<typename Processor::Scalar> run_aligned(
    Processor& processor, std::span<const typename Processor::Scalar> signal) {
    const std::size_t latency = processor.latency();
    std::vector<typename Processor::Scalar> out(signal.size() + latency);
    processor.reset();
    processor.process(signal, std::span(out).first(signal.size()));
    processor.flush(std::span(out).last(latency));
    out.erase(out.begin(), out.begin() + detail::to_index(latency));
    return out;
}

}  // namespace blanch
