#pragma once

#include "blanch/models/generated/combiner_default_anything.hpp"
#include "blanch/models/generated/combiner_default_guided.hpp"
#include "blanch/models/generated/combiner_default_speech.hpp"
#include "blanch/models/generated/combiner_fast_anything.hpp"
#include "blanch/models/generated/combiner_fast_speech.hpp"
#include "blanch/models/model.hpp"

namespace blanch {
namespace detail {

/// Decoded on first use.
template <const auto& Lines, Network Kind>
const CombinerWeights& embedded_combiner() {
    static const CombinerWeights weights{expand(Lines), Kind};
    return weights;
}

}  // namespace detail

/// What a combiner is told of the noise beforehand.
enum class Guide { none, noise_print };

/// The weights that are compiled in, for the `standard` or the `fast` preset. Any for speech can
/// follow a guide, but `standard` has a set that does nothing else, and does it better.
inline const CombinerWeights& builtin_combiner(Preset preset, Signal signal,
                                               Guide guide = Guide::none) {
    using namespace detail::generated;
    using detail::embedded_combiner;
    const bool is_speech = signal == Signal::speech;
    if (preset == Preset::fast) {
        return is_speech ? embedded_combiner<combiner_fast_speech, Network::fast>()
                         : embedded_combiner<combiner_fast_anything, Network::fast>();
    }
    if (is_speech && guide == Guide::noise_print) {
        return embedded_combiner<combiner_default_guided, Network::standard>();
    }
    return is_speech ? embedded_combiner<combiner_default_speech, Network::standard>()
                     : embedded_combiner<combiner_default_anything, Network::standard>();
}

}  // namespace blanch
