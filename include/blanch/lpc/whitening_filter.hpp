#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "blanch/lpc/ar_model.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/simd/sanitize.hpp"
#include "blanch/spectral/window.hpp"

namespace blanch {

/// The FIR filter A(z), cross-faded by half a Hann window whenever it changes. It starts as
/// A(z) = 1 and has no latency.
template <Sample T>
class WhiteningFilter {
public:
    WhiteningFilter(int order, int fade_samples) {
        detail::Checks()
            .range("order", order, 1, limits::max_order)
            .range("fade_samples", fade_samples, 1, limits::max_frame_size)
            .enforce();
        order_ = detail::to_size(order);
        fade_samples_ = detail::to_size(fade_samples);
        old_taps_.resize(order_ + 1);
        new_taps_.resize(order_ + 1);
        input_.resize(order_ + fade_samples_ + largest_tile);
        fade_ = make_window<T>(Window::hann, 2 * fade_samples);
        fade_.resize(fade_samples_);
        fade_.resize(2 * fade_samples_ + largest_tile, T(1));
        reset();
    }

    /// Fades to `gain` times the model's A(z), from the next sample on. Coefficients beyond this
    /// filter's order are left out.
    void fade_to(const ArModel& model, double gain = 1) noexcept {
        if (faded_ == fade_samples_) {
            old_taps_.swap(new_taps_);
        } else {
            for (std::size_t i = 0; i <= order_; ++i) {
                old_taps_[i] += fade_[faded_] * (new_taps_[i] - old_taps_[i]);
            }
        }
        const Index count = (std::min)(detail::to_index(order_ + 1), model.coefficients.size());
        const double* coefficients = model.coefficients.data();
        T* taps = new_taps_.data();
        for (Index i = 0; i < count; ++i) taps[i] = static_cast<T>(coefficients[i] * gain);
        std::fill(new_taps_.begin() + count, new_taps_.end(), T(0));
        faded_ = 0;
    }

    /// Skips the rest of the fade.
    void finish_fade() noexcept { faded_ = fade_samples_; }

    /// Fills the history by predicting `upcoming` backwards with the model. From a history of
    /// zeros, a recording that starts in the middle of a rumble would open with a click.
    void start_before(std::span<const T> upcoming, const ArModel& model) noexcept {
        std::ranges::fill(input_, T(0));
        oldest_ = 0;
        const std::size_t known = (std::min)({upcoming.size(), order_, fade_samples_});
        detail::copy_sanitized(upcoming.first(known), &input_[order_]);
        const std::size_t taps = (std::min)(known, detail::to_size(model.order()));
        for (std::size_t at = order_; at-- > 0;) {
            double predicted = 0;
            for (std::size_t i = 1; i <= taps; ++i) {
                predicted -= model.coefficients[detail::to_index(i)] * input_[at + i];
            }
            input_[at] = static_cast<T>(predicted);
        }
    }

    /// The spans have the same length and may be the same. Invalid samples count as zero.
    void process(std::span<const T> in, std::span<T> out) noexcept {
        // Changing the mode takes longer than one sample does, and only a faint one needs it.
        if (in.size() == 1 && std::abs(in[0]) > faint) return filter(in, out);
        const detail::ScopedFlushDenormals no_denormals;
        filter(in, out);
    }

    void reset() noexcept {
        for (auto* values : {&old_taps_, &new_taps_, &input_}) std::ranges::fill(*values, T(0));
        old_taps_[0] = new_taps_[0] = 1;
        invalid_samples_ = 0;
        finish_fade();
    }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return invalid_samples_; }

private:
    static constexpr std::size_t largest_tile = 4 * detail::padded<T>(std::size_t{1});
    static constexpr T faint = T(1e-15);

    void filter(std::span<const T> in, std::span<T> out) noexcept {
        for (std::size_t done = 0; done < in.size();) {
            const std::size_t count = (std::min)(in.size() - done, fade_samples_);
            if (oldest_ + count > fade_samples_) {
                std::copy_n(&input_[std::exchange(oldest_, 0)], order_, input_.data());
            }
            invalid_samples_ +=
                detail::copy_sanitized(in.subspan(done, count), &input_[oldest_ + order_]);
            const std::span<T> block = out.subspan(done, count);
            detail::vectorised<T>([this, &block]<class P>() BLANCH_KERNEL {
                if (block.size() == 1) return this->template convolve<detail::Pack<T, 1>, 1>(block);
                this->template convolve<P, detail::register_count<P> / 8>(block);
            });
            oldest_ += count;
            faded_ = (std::min)(faded_ + count, fade_samples_);
            done += count;
        }
    }

    // Every lane of any tile takes the same steps, so a sample is rounded alike in any block. Even
    // and odd taps have their own sums, which halves the wait for a single sample.
    template <class P, std::size_t Packs>
    BLANCH_INLINE void convolve(std::span<T> out) const noexcept {
        using Sums = std::array<P, Packs>;
        constexpr std::size_t lanes = P::lanes;
        for (std::size_t first = 0; first < out.size(); first += Packs * lanes) {
            const T* newest = &input_[oldest_ + order_ + first];
            const auto add = [&](std::size_t tap, Sums& before, Sums& after) BLANCH_KERNEL {
                BLANCH_UNROLL
                for (std::size_t i = 0; i < Packs; ++i) {
                    P samples = P::load(newest - tap + i * lanes);
                    keep_in_register(samples);
                    before[i] = multiply_add(old_taps_[tap], samples, before[i]);
                    after[i] = multiply_add(new_taps_[tap], samples, after[i]);
                }
            };
            Sums even_before{};
            Sums even_after{};
            Sums odd_before{};
            Sums odd_after{};
            for (std::size_t tap = 0; tap <= order_; tap += 2) {
                add(tap, even_before, even_after);
                if (tap == order_) break;
                add(tap + 1, odd_before, odd_after);
            }
            BLANCH_UNROLL
            for (std::size_t i = 0; i < Packs; ++i) {
                const std::size_t at = first + i * lanes;
                if (at >= out.size()) break;
                const P after = even_after[i] + odd_after[i];
                const P remaining = T(1) - P::load(&fade_[faded_ + at]);
                multiply_add(remaining, even_before[i] + odd_before[i] - after, after)
                    .store_up_to(&out[at], detail::to_index(out.size() - at));
            }
        }
    }

    std::size_t order_;
    std::size_t fade_samples_;
    std::size_t faded_ = 0;
    std::uint64_t invalid_samples_ = 0;
    detail::AlignedVector<T> old_taps_;
    detail::AlignedVector<T> new_taps_;
    detail::AlignedVector<T> fade_;   // Rises, then stays at one
    detail::AlignedVector<T> input_;  // From `oldest_`, the last `order_` samples, then the block
    std::size_t oldest_ = 0;
};

}  // namespace blanch
