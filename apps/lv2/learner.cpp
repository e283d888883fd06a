#include "learner.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>

#include "blanch/runtime/streams/sample_audio.hpp"
#include "saved_prints.hpp"

namespace blanch::lv2 {
namespace {

/// How many samples pass before any channel has one other than zero.
std::size_t leading_silence(Inputs in) noexcept {
    std::size_t length = in[0].size();
    for (const std::span<const float> channel : in) {
        const auto sound = std::ranges::find_if(channel, [](float sample) { return sample != 0; });
        length = std::min(length, static_cast<std::size_t>(sound - channel.begin()));
    }
    return length;
}

}  // namespace

Learner::Learner(const Setup& setup, const LV2_Worker_Schedule* worker)
    : setup_(setup),
      worker_(worker),
      engines_(setup, {}),
      sample_(setup.channels,
              std::vector<float>(worker != nullptr ? setup.samples_in(longest_pause_s) : 0)) {}

void Learner::follow(bool learn, bool forget, Inputs in) noexcept {
    // A switch that changes while the worker is busy is seen afterwards.
    if (phase_ != Phase::idle && phase_ != Phase::listening) return;
    const bool starts = !std::exchange(learn_was_on_, learn) && learn;
    const bool forgets = !std::exchange(forget_was_on_, forget) && forget;
    if (worker_ == nullptr) return;
    if (starts || forgets) {
        is_forgetting_ = !starts;
        recorded_ = 0;
        phase_ = starts ? Phase::listening : Phase::due;
    }
    if (phase_ != Phase::listening) return;
    if (learn) record(in);
    if (!learn || recorded_ == sample_[0].size()) phase_ = Phase::due;
}

// A host that has yet to start playing gives zeros, which must not use up the time.
void Learner::record(Inputs in) noexcept {
    const std::size_t start = recorded_ == 0 ? leading_silence(in) : 0;
    const std::size_t count = std::min(in[0].size() - start, sample_[0].size() - recorded_);
    for (std::size_t c = 0; c < in.size(); ++c) {
        std::ranges::copy(in[c].subspan(start, count), sample_[c].data() + recorded_);
    }
    recorded_ += count;
}

void Learner::exchange_with_worker() noexcept {
    if (phase_ == Phase::due) {
        // A host that renders offline may do the work within this call. Some drop empty messages.
        constexpr std::uint64_t message = 0;
        phase_ = Phase::with_worker;
        if (worker_->schedule_work(worker_->handle, sizeof message, &message) !=
            LV2_WORKER_SUCCESS) {
            phase_ = Phase::due;
        }
    }
    const Phase outcome = phase_;
    if (outcome != Phase::succeeded && outcome != Phase::failed) return;
    has_failed_ = outcome == Phase::failed;
    if (!has_failed_) std::swap(engines_, spare_);
    phase_ = Phase::idle;
}

Status Learner::status() const noexcept {
    if (worker_ == nullptr && (learn_was_on_ || forget_was_on_)) return Status::host_cannot_learn;
    if (phase_ == Phase::listening) return Status::listening;
    if (phase_ != Phase::idle) return Status::learning;
    if (has_failed_) return Status::heard_too_little;
    return engines_.know_noise() ? Status::learnt : Status::none_learnt;
}

void Learner::work() noexcept {
    const std::scoped_lock lock(off_audio_);
    if (phase_ != Phase::with_worker) return;  // A state was restored since.
    try {
        std::vector<std::span<const float>> heard(sample_.begin(), sample_.end());
        for (std::span<const float>& channel : heard) channel = channel.first(recorded_);
        const NoisePrints prints = is_forgetting_ ? NoisePrints() : learn_prints(setup_, heard);
        spare_ = Engines(setup_, prints);
        saved_ = text_of(prints);
        phase_ = Phase::succeeded;
    } catch (const std::exception&) {
        phase_ = Phase::failed;
    }
}

std::string Learner::saved() const {
    const std::scoped_lock lock(off_audio_);
    return saved_;
}

void Learner::restore(const std::string& text) {
    const std::scoped_lock lock(off_audio_);
    Engines restored(setup_, prints_in(text));
    saved_ = text;
    engines_ = std::move(restored);
    phase_ = Phase::idle;
    has_failed_ = false;
    // A switch that was saved while on must not replace the noise with whatever plays next.
    learn_was_on_ = forget_was_on_ = engines_.know_noise();
}

}  // namespace blanch::lv2
