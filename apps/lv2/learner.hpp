#pragma once

#include <lv2/worker/worker.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "engine.hpp"

namespace blanch::lv2 {

/// The values of the `status` port.
enum class Status { none_learnt, listening, learning, learnt, heard_too_little, host_cannot_learn };

/// Owns the engines and what they know of the noise. The audio thread records a sample, and the
/// host's worker thread learns it and builds new engines, so the first never allocates or waits.
class Learner {
public:
    /// Without a `worker`, noise can only be restored.
    Learner(const Setup& setup, const LV2_Worker_Schedule* worker);

    // For the audio thread.

    /// Acts when a switch changes, and records the block if it is listening.
    void follow(bool learn, bool forget, Inputs in) noexcept;

    /// Sets the worker going and takes what it has made. Call it only while nothing plays but the
    /// present `engines()`, since the worker destroys their predecessors.
    void exchange_with_worker() noexcept;

    [[nodiscard]] const Engines& engines() const noexcept { return engines_; }
    [[nodiscard]] Status status() const noexcept;

    /// For the worker thread.
    void work() noexcept;

    /// Empty if nothing is learnt. Any thread but the audio's may call it, at any time.
    [[nodiscard]] std::string saved() const;

    /// Replaces the engines, or fails and changes nothing. The audio thread must be at rest.
    void restore(const std::string& text);

private:
    /// The worker alone touches the sample and `spare_` while it is `with_worker`.
    enum class Phase { idle, listening, due, with_worker, succeeded, failed };

    void record(Inputs in) noexcept;

    Setup setup_;
    const LV2_Worker_Schedule* worker_;
    Engines engines_;
    Engines spare_;
    std::vector<std::vector<float>> sample_;
    std::size_t recorded_ = 0;
    bool is_forgetting_ = false;
    bool has_failed_ = false;
    bool learn_was_on_ = false;
    bool forget_was_on_ = false;
    std::atomic<Phase> phase_ = Phase::idle;
    mutable std::mutex off_audio_;
    std::string saved_;
};

}  // namespace blanch::lv2
