#pragma once

#include <algorithm>
#include <vector>

#include "blanch/noise/mmse_tracker.hpp"

namespace blanch::test {

/// The MMSE tracker's estimates, `delay` frames late.
template <Sample T>
class DelayedTracker {
public:
    using Scalar = T;

    DelayedTracker(const Framing& framing, int delay)
        : tracker_(framing), queue_(detail::to_size(delay + 1), tracker_.noise_psd()) {}

    void update(const Spectrum<T>& periodogram) {
        tracker_.update(periodogram);
        drain();
        queue_.back() = tracker_.noise_psd();
    }
    void drain() {
        std::rotate(queue_.begin(), queue_.begin() + 1, queue_.end());
        queue_.back().setZero();
    }
    void reset() {
        tracker_.reset();
        for (Spectrum<T>& psd : queue_) psd.setZero();
    }
    [[nodiscard]] int delay_frames() const { return static_cast<int>(queue_.size()) - 1; }
    [[nodiscard]] const Spectrum<T>& noise_psd() const { return queue_.front(); }
    [[nodiscard]] Framing framing() const { return tracker_.framing(); }

private:
    MmseTracker<T> tracker_;
    std::vector<Spectrum<T>> queue_;
};

}  // namespace blanch::test
