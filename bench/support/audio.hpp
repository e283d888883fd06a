#pragma once

#include <vector>

namespace blanch::bench {

/// Speech in street noise at 5 dB SNR, from the corpus; without it, synthetic syllables in coloured
/// noise. A note under the table says which.
std::vector<float> noisy_speech(int sample_rate_hz, double duration_s);

}  // namespace blanch::bench
