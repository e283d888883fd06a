#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/pitch/detail/mains_comb.hpp"
#include "blanch/simd/denormals.hpp"

namespace blanch::detail {

/// Subtracts the hum of 50 or 60 Hz mains at `pitch_rate_hz`, without delay. A whitener of low
/// order cannot notch so many harmonics. Input passes unchanged until hum is found.
template <Sample T>
class MainsCanceller {
public:
    /// `in` and `out` have the same length and do not overlap.
    void process(std::span<const T> in, std::span<T> out) noexcept {
        while (!in.empty()) {
            const std::size_t count = (std::min)(in.size(), block_.size() - filled_);
            std::copy_n(in.data(), count, &block_[filled_]);
            std::copy_n(in.data(), count, out.data());
            const Comb& comb = combs_[combs_[1].benefit() > combs_[0].benefit() ? 1 : 0];
            if (comb.is_hum()) subtract(&comb.prediction()[filled_], out.first(count));
            has_cancelled_ = has_cancelled_ || comb.is_hum();
            in = in.subspan(count);
            out = out.subspan(count);
            filled_ += count;
            if (filled_ == block_.size()) learn();
        }
    }

    void reset() noexcept { *this = {}; }

    [[nodiscard]] bool has_cancelled() const noexcept { return has_cancelled_; }

private:
    using Comb = MainsComb<T>;

    static void subtract(const T* hum, std::span<T> samples) noexcept {
        for_each_pack<T>(std::ssize(samples),
                         [hum, out = samples.data()]<class P>(Index i) BLANCH_KERNEL {
                             (P::load(out + i) - P::load(hum + i)).store(out + i);
                         });
    }

    void learn() noexcept {
        const ScopedFlushDenormals no_denormals;
        filled_ = 0;
        const T energy = Comb::centre(block_);
        for (Comb& comb : combs_) {
            if (energy > 0) {
                comb.learn(block_, energy);
            } else {
                comb.coast();
            }
        }
    }

    std::array<Comb, 2> combs_{Comb(50), Comb(60)};
    typename Comb::Block block_{};
    std::size_t filled_ = 0;
    bool has_cancelled_ = false;
};

}  // namespace blanch::detail
