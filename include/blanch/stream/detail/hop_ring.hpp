#pragma once

#include <algorithm>
#include <span>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// A delay line of whole hops. At a hop's boundary its owner may rewrite the hop that leaves next,
/// which turns a processor of hops into one of blocks of any length.
template <Sample T>
class HopRing {
public:
    HopRing(int hop_size, int hops) : hop_(to_size(hop_size)), samples_(hop_ * to_size(hops)) {}

    [[nodiscard]] std::size_t delay() const noexcept { return samples_.size(); }
    [[nodiscard]] std::size_t samples_until_hop() const noexcept { return hop_ - offset_; }

    /// Takes `in`, up to `samples_until_hop()` samples, and gives the oldest samples in `out`,
    /// which may be the same span. Returns the ring's copy of `in`.
    std::span<const T> exchange(std::span<const T> in, std::span<T> out) noexcept {
        const T* arriving = in.data();
        T* leaving = out.data();
        T* held = &samples_[hop_start_ + offset_];
        for_each_pack<T>(to_index(in.size()), [=]<class P>(Index i) BLANCH_KERNEL {
            const P newest = P::load(arriving + i);
            P::load(held + i).store(leaving + i);
            newest.store(held + i);
        });
        offset_ += in.size();
        if (offset_ == hop_) {
            offset_ = 0;
            hop_start_ = hop_start_ + hop_ == samples_.size() ? 0 : hop_start_ + hop_;
        }
        return {held, in.size()};
    }

    /// At a boundary, the hop that leaves next.
    [[nodiscard]] std::span<T> oldest_hop() noexcept { return {&samples_[hop_start_], hop_}; }

    void reset() noexcept {
        std::ranges::fill(samples_, T(0));
        hop_start_ = offset_ = 0;
    }

private:
    std::size_t hop_;
    AlignedVector<T> samples_;
    std::size_t hop_start_ = 0;
    std::size_t offset_ = 0;
};

}  // namespace blanch::detail
