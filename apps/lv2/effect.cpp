#include "effect.hpp"

#include <algorithm>
#include <cmath>

#include "blanch/core/detail/float_bits.hpp"

namespace blanch::lv2 {
namespace {

// As in blanch.ttl, for a port that is not connected.
constexpr float usual_whitening_db = 50;
constexpr float usual_denoising_db = 25;
constexpr float most_strength_db = 100;

}  // namespace

Effect::Effect(const Setup& setup, const LV2_Worker_Schedule* worker)
    : setup_(setup),
      learner_(setup, worker),
      player_(setup, learner_.engines().keeping(Keep::automatic).latency()) {}

/// A host need not keep to a port's range.
float Effect::control(Port port, float usual, float most) const noexcept {
    const float* value = ports_[port];
    return value != nullptr && detail::is_finite(*value) ? std::clamp(*value, 0.0F, most) : usual;
}

bool Effect::is_on(Port port, bool usual) const noexcept {
    return control(port, usual ? 1 : 0, 1) > 0;
}

void Effect::show(Port port, float value) const noexcept {
    if (ports_[port] != nullptr) *ports_[port] = value;
}

void Effect::run(std::size_t length) noexcept {
    const std::size_t right_length = setup_.channels > 1 ? length : 0;
    const std::array<std::span<const float>, most_channels> inputs{
        {{ports_[in_port], length}, {ports_[right_in_port], right_length}}};
    const std::array<std::span<float>, most_channels> outputs{
        {{ports_[out_port], length}, {ports_[right_out_port], right_length}}};
    const Inputs in(inputs.data(), setup_.channels);

    const auto keep =
        static_cast<Keep>(std::lround(control(signal_port, 0, static_cast<float>(Keep::anything))));
    learner_.follow(is_on(learn_port, false), is_on(forget_port, false), in);
    if (player_.is_on(learner_.engines().keeping(keep))) learner_.exchange_with_worker();

    const float usual_db = setup_.job == Job::whiten ? usual_whitening_db : usual_denoising_db;
    player_.play(learner_.engines().keeping(keep),
                 control(strength_port, usual_db, most_strength_db), !is_on(enabled_port, true), in,
                 {outputs.data(), setup_.channels});

    show(latency_port, static_cast<float>(player_.latency()));
    show(presence_port, player_.presence());
    show(status_port, static_cast<float>(learner_.status()));
}

}  // namespace blanch::lv2
