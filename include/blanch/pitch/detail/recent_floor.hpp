#pragma once

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// The least that each of some levels has been for the last two to four seconds. The lines of a
/// buzz do not rise above it.
template <int Count>
class RecentFloor {
public:
    using Levels = Eigen::Array<float, Count, 1, Eigen::DontAlign>;

    /// Takes the levels of a frame that is not silent, and returns their floor.
    Levels update(const Levels& levels) noexcept {
        if (age_ < filling_frames) smoothed_ = newer_ = older_ = levels;
        smoothed_ += 0.25F * (levels - smoothed_);
        newer_ = newer_.cwiseMin(smoothed_);
        if (++age_ == filling_frames + span_frames) {
            older_ = newer_;
            newer_ = smoothed_;
            age_ = filling_frames;
        }
        return newer_.cwiseMin(older_);
    }

    void reset() noexcept { age_ = 0; }

private:
    /// The first frames still hold some of the silence before the sound.
    static constexpr int filling_frames = 9;
    static constexpr int span_frames = 200;

    Levels smoothed_ = Levels::Zero();
    Levels newer_ = Levels::Zero();  // The least in this span of frames,
    Levels older_ = Levels::Zero();  // and in the last
    int age_ = 0;
};

}  // namespace blanch::detail
