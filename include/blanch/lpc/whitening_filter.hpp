#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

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
        output_.resize(fade_samples_ + largest_tile);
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
        detail::for_each_pack<double>(count, [=]<class P>(Index i) BLANCH_KERNEL {
            (P::load(coefficients + i) * gain).template to<T>().store(taps + i);
        });
        std::fill(new_taps_.begin() + count, new_taps_.end(), T(0));
        faded_ = 0;
    }

    /// Skips the rest of the fade.
    void finish_fade() noexcept { faded_ = fade_samples_; }

    /// Fills the history by predicting `upcoming` backwards with the model. From a history of
    /// zeros, a recording that starts in the middle of a rumble would open with a click.
    void start_before(std::span<const T> upcoming, const ArModel& model) noexcept {
        std::ranges::fill(input_, T(0));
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
        const detail::ScopedFlushDenormals no_denormals;
        for (std::size_t done = 0; done < in.size();) {
            const std::size_t count = (std::min)(in.size() - done, fade_samples_);
            invalid_samples_ += detail::copy_sanitized(in.subspan(done, count), &input_[order_]);
            detail::vectorised<T>([this, count]<class P>()
                                      BLANCH_KERNEL { this->template convolve<P>(count); });
            std::copy_n(output_.data(), count, out.data() + done);
            std::copy_n(&input_[count], order_, input_.data());
            faded_ = (std::min)(faded_ + count, fade_samples_);
            done += count;
        }
    }

    void reset() noexcept {
        for (auto* values : {&old_taps_, &new_taps_, &input_}) std::ranges::fill(*values, T(0));
        old_taps_[0] = new_taps_[0] = 1;
        invalid_samples_ = 0;
        finish_fade();
    }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return invalid_samples_; }

private:
    static constexpr std::size_t tile_packs = 4;
    static constexpr std::size_t largest_tile = tile_packs * detail::padded<T>(std::size_t{1});

    // Whole tiles only, so that a sample is rounded alike wherever it falls in a block.
    template <class P>
    BLANCH_INLINE void convolve(std::size_t count) noexcept {
        constexpr std::size_t lanes = P::lanes;
        for (std::size_t first = 0; first < count; first += tile_packs * lanes) {
            std::array<P, tile_packs> before{};
            std::array<P, tile_packs> after{};
            for (std::size_t tap = 0; tap <= order_; ++tap) {
                BLANCH_UNROLL
                for (std::size_t i = 0; i < tile_packs; ++i) {
                    const P samples = P::load(&input_[order_ - tap + first] + i * lanes);
                    before[i] = multiply_add(old_taps_[tap], samples, before[i]);
                    after[i] = multiply_add(new_taps_[tap], samples, after[i]);
                }
            }
            BLANCH_UNROLL
            for (std::size_t i = 0; i < tile_packs; ++i) {
                const std::size_t at = first + i * lanes;
                const P remaining = T(1) - P::load(&fade_[faded_ + at]);
                multiply_add(remaining, before[i] - after[i], after[i]).store(&output_[at]);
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
    detail::AlignedVector<T> input_;  // The last `order_` samples, then the block
    detail::AlignedVector<T> output_;
};

}  // namespace blanch
