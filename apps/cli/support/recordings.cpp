#include "support/recordings.hpp"

#include <algorithm>
#include <cmath>

#include "blanch/simd/sanitize.hpp"
#include "support/audio_reader.hpp"
#include "support/messages.hpp"
#include "support/resampler.hpp"

namespace blanch::cli {
void stream_recording(const std::string& path, int rate_hz,
                      const std::function<bool(std::span<const float>)>& on_block) {
    AudioReader reader(path);
    if (reader.channels() > 1) warn(path, "only the first channel is used");
    Resampler resampler(reader.sample_rate_hz(), rate_hz);
    std::uint64_t invalid_samples = 0;
    bool wanted = true;
    while (wanted && reader.read() > 0) {
        // The resampler would spread an invalid sample over its neighbours.
        const std::span<float> block = reader.channel(0);
        invalid_samples += detail::copy_sanitized<float>(block, block.data());
        wanted = on_block(resampler.process(block));
    }
    if (wanted) on_block(resampler.flush());
    reader.warn_of_damage(invalid_samples);
}

std::vector<float> load_recording(const std::string& path, int rate_hz, double most_s) {
    const auto most = static_cast<std::size_t>(std::llround(most_s * rate_hz));
    std::vector<float> samples;
    stream_recording(path, rate_hz, [&](std::span<const float> block) {
        block = block.first(std::min(block.size(), most - samples.size()));
        samples.insert(samples.end(), block.begin(), block.end());
        return samples.size() < most;
    });
    return samples;
}

}  // namespace blanch::cli
