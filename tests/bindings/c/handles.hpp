#pragma once

#include <blanch/blanch.h>

#include <memory>
#include <vector>

#include "apps/cli/fixture.hpp"

/// `call` gives `status`, with `text` in its message.
#define EXPECT_STATUS(call, status, text) \
    EXPECT_EQ(call, status);              \
    EXPECT_THAT(blanch_last_error(), testing::HasSubstr(text))

#define EXPECT_REFUSED(call, text) EXPECT_STATUS(call, BLANCH_INVALID_ARGUMENT, text)

#define EXPECT_OK(call) EXPECT_EQ(call, BLANCH_OK) << blanch_last_error()

namespace blanch::test {

using Planes = std::vector<std::vector<float>>;

struct Destroy {
    void operator()(blanch_filter* filter) const { blanch_filter_destroy(filter); }
    void operator()(blanch_analyzer* analyzer) const { blanch_analyzer_destroy(analyzer); }
    void operator()(blanch_model* model) const { blanch_model_destroy(model); }
};

template <class Handle>
using Owned = std::unique_ptr<Handle, Destroy>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> made(blanch_status (*create)(Handle**, Parameters...), Arguments... arguments) {
    Handle* handle = nullptr;
    if (create(&handle, arguments...) != BLANCH_OK) throw std::runtime_error(blanch_last_error());
    return Owned<Handle>(handle);
}

template <class T>
std::vector<T> interleave(const std::vector<std::vector<T>>& planes) {
    std::vector<T> samples;
    for (std::size_t i = 0; i < planes[0].size(); ++i) {
        for (const std::vector<T>& plane : planes) samples.push_back(plane[i]);
    }
    return samples;
}

template <class T>
std::vector<T*> pointers_to(std::vector<std::vector<T>>& planes, std::size_t start = 0) {
    std::vector<T*> pointers;
    pointers.reserve(planes.size());
    for (std::vector<T>& plane : planes) pointers.push_back(plane.data() + start);
    return pointers;
}

/// Stereo that is the same in float and in 16 bits, as `in.wav`, with its noise as `noise.wav`.
class CInterface : public Command {
protected:
    using Integers = std::vector<std::int16_t>;

    static constexpr std::size_t length = 8000;
    static constexpr blanch_config stereo_config{16000, 2, {}, {}, {}, nullptr, {}};

    void SetUp() override {
        Command::SetUp();
        for (std::size_t c = 0; c < 2; ++c) {
            integers.push_back(to_integers(noisy_speech(length, c + 1)));
            floats.emplace_back();
            for (const std::int16_t x : integers[c])
                floats[c].push_back(static_cast<float>(x) / 32768);
        }
        write_audio("in.wav", {floats});
        write_audio("noise.wav", {{noise}});
    }

    static Integers to_integers(const std::vector<float>& samples) {
        Integers rounded;
        for (const float x : samples)
            rounded.push_back(static_cast<std::int16_t>(std::lrint(32768 * x)));
        return rounded;
    }

    [[nodiscard]] blanch_config config_with_sample() const {
        blanch_config config = stereo_config;
        config.noise_sample = {noise.data(), nullptr, noise.size(), 1, 0};
        return config;
    }

    Planes floats;
    std::vector<Integers> integers;
    const std::vector<float> noise = coloured_noise<float>(4000, 9, 0.02);
};

}  // namespace blanch::test
