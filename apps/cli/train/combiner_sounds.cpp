#include "train/combiner_sounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "blanch/train/combiner_trainer.hpp"
#include "support/audio_reader.hpp"
#include "support/messages.hpp"
#include "support/progress.hpp"
#include "support/recordings.hpp"
#include "support/resampler.hpp"

namespace blanch::cli {
namespace {

constexpr double narrow_rate_hz = CombinerTrainer::sample_rate_hz;
constexpr double wide_rate_hz = CombinerTrainer::wide_rate_hz;

/// The rate does not tell: Opus decodes at 48 kHz whatever went into it.
bool has_upper_band(std::span<const float> wide) {
    constexpr std::size_t frames = 256;
    constexpr float least_ratio = 1e-4F;
    const Framing framing = Framing::for_rate(wide_rate_hz);
    const std::size_t size = detail::to_size(framing.frame_size);
    if (wide.size() < size) return false;
    FrameAnalyzer<float> analyzer(framing);
    const auto power_from = [&](double low_hz) {
        const double bins_per_hz = static_cast<double>(size) / wide_rate_hz;
        return analyzer.periodogram()
            .segment(std::lround(low_hz * bins_per_hz), std::lround(3'000 * bins_per_hz))
            .sum();
    };
    float lower = 0;
    float upper = 0;
    for (std::size_t i = 0; i < frames; ++i) {
        analyzer.analyze(wide.subspan(i * (wide.size() - size) / frames, size));
        lower += power_from(4'000);
        upper += power_from(9'000);
    }
    return upper > least_ratio * lower;
}

std::vector<float> narrowed(std::span<const float> wide) {
    Resampler resampler(wide_rate_hz, narrow_rate_hz);
    const std::span<const float> most = resampler.process(wide);
    std::vector<float> narrow(most.begin(), most.end());
    const std::span<const float> rest = resampler.flush();
    narrow.insert(narrow.end(), rest.begin(), rest.end());
    return narrow;
}

void load(CombinerSound& sound, double most_s) {
    constexpr int least_wide_rate_hz = 32'000;
    if (AudioReader(sound.path).sample_rate_hz() < least_wide_rate_hz) {
        sound.narrow = load_recording(sound.path, static_cast<int>(narrow_rate_hz), most_s);
        return;
    }
    std::vector<float> wide = load_recording(sound.path, static_cast<int>(wide_rate_hz), most_s);
    sound.narrow = narrowed(wide);
    if (has_upper_band(wide)) sound.wide = std::move(wide);
}

/// Returns how many samples are left.
std::size_t cut(CombinerSound& sound, double most_s) {
    const auto cut_take = [most_s](std::vector<float>& take, double rate_hz) {
        take.resize(std::min(take.size(), static_cast<std::size_t>(most_s * rate_hz)));
        take.shrink_to_fit();
        return take.size();
    };
    return cut_take(sound.narrow, narrow_rate_hz) + cut_take(sound.wide, wide_rate_hz);
}

/// Each kind is shuffled and the kinds take turns, so that any first part is a fair sample.
std::vector<CombinerSound> in_fair_order(const Corpus& corpus) {
    using Kind = CombinerSound::Kind;
    std::vector<std::pair<Kind, std::vector<std::string>>> lists{
        {Kind::speech, corpus.speech}, {Kind::events, corpus.events}, {Kind::noise, corpus.noise}};
    std::vector<CombinerSound> sounds;
    Random random(1);
    while (!lists.empty()) {
        for (auto& [kind, paths] : lists) {
            if (paths.empty()) continue;
            std::swap(paths[random.below(paths.size())], paths.back());
            sounds.push_back({kind, paths.back()});
            paths.pop_back();
        }
        std::erase_if(lists, [](const auto& list) { return list.second.empty(); });
    }
    return sounds;
}

}  // namespace

std::vector<CombinerSound> load_combiner_sounds(const Corpus& corpus, std::size_t most_samples) {
    constexpr double shortest_cut_s = 10;
    std::vector<CombinerSound> sounds = in_fair_order(corpus);
    Progress progress("Loading", static_cast<double>(sounds.size()));
    double most_s = static_cast<double>(most_samples) / (narrow_rate_hz + wide_rate_hz);
    std::size_t samples = 0;
    std::size_t loaded = 0;
    for (; loaded < sounds.size() && samples <= most_samples; progress.advance()) {
        load(sounds[loaded], most_s);
        samples += cut(sounds[loaded++], most_s);
        while (samples > most_samples && most_s > shortest_cut_s) {
            most_s *= 0.8;
            samples = 0;
            for (CombinerSound& sound : sounds) samples += cut(sound, most_s);
        }
    }
    const auto was_cut = [most_s](const CombinerSound& sound) {
        return sound.narrow.size() + 1 >= static_cast<std::size_t>(most_s * narrow_rate_hz);
    };
    if (loaded < sounds.size() || std::ranges::any_of(sounds, was_cut)) {
        note("--combiner",
             fmt::format("to fit in memory, it takes the first {:.0f} s of {} of {} recordings",
                         most_s, loaded, sounds.size()));
    }
    sounds.resize(loaded);
    return sounds;
}

}  // namespace blanch::cli
