#pragma once

#include <array>

#include "blanch/models/generated/combiner_default_anything.hpp"
#include "blanch/models/generated/combiner_default_speech.hpp"
#include "blanch/models/generated/combiner_fast_anything.hpp"
#include "blanch/models/generated/combiner_fast_speech.hpp"
#include "blanch/models/model.hpp"

namespace blanch {

/// The weights that are compiled in, for the `standard` or the `fast` preset.
inline const CombinerWeights& builtin_combiner(Preset preset, Signal signal) {
    namespace generated = detail::generated;
    static const std::array<CombinerWeights, 4> all{
        {{detail::expand(generated::combiner_default_speech), Network::standard},
         {detail::expand(generated::combiner_default_anything), Network::standard},
         {detail::expand(generated::combiner_fast_speech), Network::fast},
         {detail::expand(generated::combiner_fast_anything), Network::fast}}};
    return all[(preset == Preset::fast ? 2U : 0U) + (signal == Signal::anything ? 1U : 0U)];
}

}  // namespace blanch
