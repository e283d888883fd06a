#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "blanch/combiner/band_frame.hpp"
#include "blanch/combiner/detail/format_1/slots.hpp"
#include "blanch/combiner/detail/network.hpp"
#include "blanch/models/detail/format_1_network.hpp"

// Every number here is part of format 1, whose saved weights were trained on it.
namespace blanch::detail::format_1 {

/// A format 1 network's inputs. Levels are binary logarithms of power, and enter only as
/// differences, most of them from the steady noise estimate, so the input's gain has no effect.
enum Feature : int {
    // The neighbouring bands see these three too.
    level,
    unevenness,  ///< Of the bins within the band, which harmonics raise
    change,      ///< From the frame before

    smoothed_level,
    recent_minimum,
    window_minimum,
    slow_minimum,
    average_level,
    peak_level,
    average_noise,
    noise_unrest,  ///< How far the estimate usually strays from its average
    last_quick_noise,
    split_speech,
    split_noise,
    is_parametric,
    is_adaptive,
    tilt,            ///< The level against the frame's mean
    frame_loudness,  ///< Against the loudest recent frame
    youth,           ///< Falls from one as the stream goes on

    // Constant for a stream.
    is_present,
    position,
    is_lowest,
    is_narrow,
    is_wide,
    own_feature_count,
};
static_assert(own_feature_count + linked_feature_rows == feature_rows);

/// Keeps the running statistics of each band and writes the feature rows.
template <Lazy = float>
class Features {
public:
    explicit Features(int present_bands) noexcept : band_count_(present_bands) {
        std::fill_n(mean_weights_.begin(), present_bands, 1 / static_cast<float>(present_bands));
    }

    /// Averages over the bands that the stream has.
    [[nodiscard]] const bands::Values& mean_weights() const noexcept { return mean_weights_; }

    /// Each band's lowest level in the last two seconds; null until the stream is that old.
    [[nodiscard]] const bands::Values* lowest_levels() const noexcept {
        return frames_ > std::int64_t{spans} * frames_in_span ? &window_minimum_ : nullptr;
    }

    /// Begins a stream, and writes the features that will not change.
    void start(const BandFrame& frame, float* rows) noexcept {
        for (int band = 0; band < bands::count; ++band) {
            const auto at = to_size(band);
            *place(rows, is_present, band) = band < band_count_ ? 1.0F : 0.0F;
            *place(rows, position, band) = 2 * static_cast<float>(band) / bands::count - 1;
            *place(rows, is_lowest, band) = std::exp2(-static_cast<float>(band));
            *place(rows, is_narrow, band) = band < bands::group_size ? 1.0F : 0.0F;
            *place(rows, is_wide, band) = band >= 2 * bands::group_size ? 1.0F : 0.0F;
            previous_[at] = std::log2(frame.power[at]);
        }
        smoothed_power_ = frame.power;
        smoothed_level_ = slow_minimum_ = average_ = peak_ = average_noise_ = previous_;
        minima_.fill(previous_);
        unrest_.fill(0);
        loudest_frame_ = -1000;
        frames_ = 0;
    }

    /// `bin_unevenness` is the one feature that needs the bins.
    void update(const BandFrame& frame, const bands::Values& bin_unevenness, const BandSplit& split,
                float* rows) noexcept {
        if (frames_ % frames_in_span == 0) {
            std::copy_backward(minima_.begin(), minima_.end() - 1, minima_.end());
            minima_[0].fill(1000);
        }
        ++frames_;
        vectorised<float>([&, rows]<class P>() BLANCH_KERNEL {
            const Pack1 mean_power = dot<P>(frame.power.data(), mean_weights_.data(), bands::count);
            const float frame_level = log2<3>(mean_power).value;
            loudest_frame_ = (std::max)(frame_level, loudest_frame_ - peak_fall);
            for (int band = 0; band < bands::count; band += P::lanes) {
                const Writer<P> write{rows, band, log2<3>(frame.noise.load<P>(band))};
                write.difference(unevenness, 4.0F * bin_unevenness.load<P>(band));
                write_history(write, frame, frame_level);
                write_split(write, split);
            }
        });
    }

private:
    using Pack1 = Pack<float, 1>;

    // In frames of 16 ms, and in binary orders of power for each frame.
    static constexpr int frames_in_span = 16;
    static constexpr int spans = 8;
    static constexpr float minimum_rise = 0.01F;  // 2 dB/s
    static constexpr float peak_fall = 0.01F;
    static constexpr float averaging = 0.008F;  // 2 s

    static float* place(float* rows, Feature feature, int band) noexcept {
        return rows + Index{feature} * bands::count + band;
    }

    template <class P>
    struct Writer {
        float* rows;
        int band;
        P noise_level;

        /// Compresses large differences, so that any range of input stays familiar.
        BLANCH_INLINE void difference(Feature feature, const P& orders) const noexcept {
            const P present = P::load(place(rows, is_present, band));
            (present * orders / (2.0F + 0.2F * magnitude(orders)))
                .store(place(rows, feature, band));
        }
        BLANCH_INLINE void above_noise(Feature feature, const P& value) const noexcept {
            difference(feature, value - noise_level);
        }
    };

    template <class P>
    BLANCH_INLINE void write_history(const Writer<P>& write, const BandFrame& frame,
                                     float frame_level) noexcept {
        const int band = write.band;
        const auto keep = [band](bands::Values& state, const P& value) BLANCH_KERNEL {
            state.store(band, value);
            return value;
        };
        const float age = static_cast<float>((std::min<std::int64_t>)(frames_, 1 << 20));
        const auto average = [&](bands::Values& state, const P& value) BLANCH_KERNEL {
            const P old = state.load<P>(band);
            return keep(state, old + (std::max)(averaging, 1 / age) * (value - old));
        };
        const P power = frame.power.load<P>(band);
        const P now = log2<3>(power);
        write.above_noise(level, now);
        write.difference(change, now - previous_.load<P>(band));
        keep(previous_, now);
        write.difference(tilt, 0.5F * (now - frame_level));
        write.difference(frame_loudness, frame_level - loudest_frame_);
        write.difference(youth, 64 / (age + 8));

        const P smoothed =
            log2<3>(keep(smoothed_power_, 0.6F * smoothed_power_.load<P>(band) + 0.4F * power));
        write.above_noise(smoothed_level, smoothed);
        // Smoothing the logarithm instead reaches the floor of a short gap in loud speech.
        const P dipping = keep(smoothed_level_, 0.6F * smoothed_level_.load<P>(band) + 0.4F * now);
        P least = keep(minima_[0], smaller(minima_[0].load<P>(band), dipping));
        least = smaller(least, minima_[1].load<P>(band));
        write.above_noise(recent_minimum, least);
        for (std::size_t i = 2; i < minima_.size(); ++i) {
            least = smaller(least, minima_[i].load<P>(band));
        }
        write.above_noise(window_minimum, keep(window_minimum_, least));
        const P risen = larger(slow_minimum_.load<P>(band) + minimum_rise, least - 4.0F);
        write.above_noise(slow_minimum, keep(slow_minimum_, smaller(risen, dipping)));
        write.above_noise(average_level, average(average_, now));
        write.above_noise(peak_level,
                          keep(peak_, larger(peak_.load<P>(band) - peak_fall, smoothed)));

        const P usual_noise = average(average_noise_, write.noise_level);
        write.above_noise(average_noise, usual_noise);
        write.difference(noise_unrest,
                         2.0F * average(unrest_, magnitude(write.noise_level - usual_noise)));
        write.above_noise(last_quick_noise, log2<3>(frame.last_noise.load<P>(band)));
    }

    template <class P>
    BLANCH_INLINE void write_split(const Writer<P>& write, const BandSplit& split) const noexcept {
        const int band = write.band;
        const float edge = (2 * static_cast<float>(split.band_count) - 1) / bands::count - 1;
        const P covered = select_less(P::load(place(write.rows, position, band)), edge, 1.0F, 0.0F);
        const auto above_noise = [&](const bands::Values& part) BLANCH_KERNEL {
            const P orders = log2<3>(larger(part.load<P>(band), 1e-37F)) - write.noise_level;
            return covered * larger(orders, -8.0F);
        };
        write.difference(split_speech, above_noise(split.speech));
        write.difference(split_noise, above_noise(split.noise));
        write.difference(is_parametric, split.kind == SplitKind::parametric ? covered : 0.0F);
        write.difference(is_adaptive, split.kind == SplitKind::adaptive ? covered : 0.0F);
    }

    bands::Values mean_weights_{};
    bands::Values previous_{};
    bands::Values smoothed_power_{};
    bands::Values smoothed_level_{};
    std::array<bands::Values, spans> minima_{};  // Of the latest spans, newest first
    bands::Values window_minimum_{};
    bands::Values slow_minimum_{};
    bands::Values average_{};
    bands::Values peak_{};
    bands::Values average_noise_{};
    bands::Values unrest_{};
    float loudest_frame_ = 0;
    std::int64_t frames_ = 0;
    int band_count_;
};

}  // namespace blanch::detail::format_1
