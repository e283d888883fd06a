#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "blanch/noise/any_estimator.hpp"
#include "blanch/runtime/streams/audio_view.hpp"
#include "blanch/runtime/streams/detail/sample_conversion.hpp"

namespace blanch {

/// One of the command's jobs, on all channels of a stream in any `AudioView`: what `Filter` and
/// `Analyzer` share. It computes in float.
class Stream {
public:
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    virtual ~Stream() = default;

    virtual void reset() noexcept = 0;

    [[nodiscard]] std::size_t channels() const noexcept { return block_.size(); }

    /// In samples.
    [[nodiscard]] virtual std::size_t latency() const noexcept = 0;

    /// How many NaN, infinite or oversized samples were replaced by zero, in all channels.
    [[nodiscard]] virtual std::uint64_t invalid_samples() const noexcept = 0;

    /// The model with what the first channel has taught about the noise. Fails for a method that
    /// learns nothing.
    [[nodiscard]] std::shared_ptr<const Model> adapted_model() const {
        const Estimators all = estimators();
        std::shared_ptr<const Model> model = all.empty() ? nullptr : all[0]->adapted_model();
        if (!model || !all[0]->is_adapted()) {
            fail(
                "nothing has been learnt of the noise: that takes a noise sample, or audio through "
                "the method adaptive-nmf");
        }
        return model;
    }

    /// Why the results so far are of no use, if so: the command would fail. Here it is a sample
    /// that is the noise of no channel.
    [[nodiscard]] virtual Problem problem() const {
        const std::vector<Problem> all = mismatches();
        return all.empty() || std::ranges::count(all, Problem()) > 0 ? Problem() : all[0];
    }

    /// Lesser reasons to doubt them: the command would warn.
    [[nodiscard]] virtual std::vector<std::string> warnings() const {
        std::vector<std::string> found;
        if (const std::uint64_t count = invalid_samples(); count > 0) {
            found.push_back(std::to_string(count) +
                            " NaN, infinite or huge samples were read as 0");
        }
        const std::vector<Problem> each = problem() ? std::vector<Problem>() : mismatches();
        for (std::size_t c = 0; c < each.size(); ++c) {
            if (const Problem& mismatch = each[c]) {
                found.push_back(
                    detail::joined({"in channel ", std::to_string(c), ", ", *mismatch}));
            }
        }
        return found;
    }

protected:
    using Channels = std::span<const std::span<float>>;
    using Estimators = std::vector<const AnyEstimator<float>*>;

    /// Audio is converted in blocks that stay in the cache.
    static constexpr std::size_t longest_block = 1024;

    Stream(std::size_t channels, std::size_t longest_tail)
        : samples_(channels * (std::max)(longest_block, longest_tail)), block_(channels) {}

    /// Room for so many samples of each channel, until the next call.
    Channels block(std::size_t length) noexcept {
        for (std::size_t c = 0; c < block_.size(); ++c) {
            block_[c] = std::span(samples_).subspan(c * length, length);
        }
        return block_;
    }

    /// The next block of the input, from this sample on.
    template <InputView View>
    Channels read(const View& in, std::size_t start) noexcept {
        const Channels audio = block((std::min)(in.length - start, longest_block));
        detail::read_samples(in, start, audio);
        return audio;
    }

private:
    /// One for each channel, one in all, or none.
    [[nodiscard]] virtual Estimators estimators() const = 0;

    /// For each estimator, why the sample is not its noise, if so.
    [[nodiscard]] virtual std::vector<Problem> mismatches() const {
        std::vector<Problem> all;
        for (const auto* estimator : estimators()) all.push_back(estimator->sample_mismatch());
        return all;
    }

    std::vector<float> samples_;
    std::vector<std::span<float>> block_;
};

}  // namespace blanch
