#include <array>
#include <cstring>
#include <thread>

#include "bindings/c/handles.hpp"

namespace blanch::test {

class CErrors : public CInterface {
protected:
    /// The message with which an enhancer refuses the stereo configuration after this change.
    static std::string refusal(const std::function<void(blanch_config&)>& change) {
        blanch_config config = stereo_config;
        change(config);
        auto* filter = reinterpret_cast<blanch_filter*>(&config);
        EXPECT_EQ(blanch_enhancer_create(&filter, &config, nullptr), BLANCH_INVALID_ARGUMENT);
        EXPECT_EQ(filter, nullptr);
        return blanch_last_error();
    }
};

TEST_F(CErrors, NameABadSetting) {
    EXPECT_THAT(refusal([](auto& c) { c.sample_rate_hz = 48; }), HasSubstr("sample_rate_hz is 48"));
    EXPECT_THAT(refusal([](auto& c) { c.channels = -1; }), HasSubstr("channels is -1"));
    EXPECT_THAT(refusal([](auto& c) { c.channels = 1 << 30; }), HasSubstr("from 1 to 256"));
    EXPECT_THAT(refusal([](auto& c) { std::memset(&c.method, 1, sizeof c.method); }),
                HasSubstr("method is"));
    EXPECT_THAT(refusal([](auto& c) { c.signal = BLANCH_SIGNAL_ANYTHING; }),
                HasSubstr("needs a noise sample"));
}

TEST_F(CErrors, NameABadNoiseSample) {
    const auto with = [](blanch_noise_sample sample, blanch_method method = {}) {
        return refusal([&](blanch_config& config) {
            config.noise_sample = sample;
            config.method = method;
        });
    };
    const Integers silence(4000);
    EXPECT_THAT(with({nullptr, nullptr, 4000, 1, 0}), HasSubstr("one of f32 and s16"));
    EXPECT_THAT(with({noise.data(), silence.data(), 4000, 1, 0}), HasSubstr("one of f32 and s16"));
    EXPECT_THAT(with({noise.data(), nullptr, 0, 1, 0}), HasSubstr("too short"));
    EXPECT_THAT(with({nullptr, silence.data(), 2000, 0, 0}), HasSubstr("silent"));
    EXPECT_THAT(with({noise.data(), nullptr, 4000, 1, 16}),
                HasSubstr("sample: sample_rate_hz is 16"));
    EXPECT_THAT(with({noise.data(), nullptr, 4000, 1, 0}, BLANCH_METHOD_MMSE),
                HasSubstr("takes no noise sample"));
}

TEST_F(CErrors, NameABadModel) {
    blanch_model* model = nullptr;
    EXPECT_REFUSED(blanch_model_load(&model, "absent.json"), "absent.json: No such file");
    EXPECT_REFUSED(blanch_model_parse(&model, "{}", 2), "not a model");
    const auto filter = made(blanch_whitener_create, &stereo_config, nullptr);
    EXPECT_REFUSED(blanch_filter_adapted_model(&model, filter.get()), "nothing has been learnt");
}

TEST_F(CErrors, NameANullPointerOrAShortTail) {
    blanch_filter* none = nullptr;
    blanch_analyzer* analyzer = nullptr;
    EXPECT_REFUSED(blanch_whitener_create(nullptr, &stereo_config, nullptr), "is null");
    EXPECT_REFUSED(blanch_whitener_create(&none, nullptr, nullptr), "config is null");
    EXPECT_REFUSED(blanch_detector_create(&analyzer, &stereo_config, nullptr, nullptr), "on_frame");
    EXPECT_REFUSED(blanch_filter_reset(none), "handle is null");
    EXPECT_REFUSED(blanch_analyzer_flush(analyzer), "handle is null");
    EXPECT_EQ(blanch_filter_latency(none), 0U);
    blanch_filter_destroy(none);

    const auto filter = made(blanch_whitener_create, &stereo_config, nullptr);
    float* block = floats[0].data();
    const std::array<float*, 2> one_missing{block, nullptr};
    EXPECT_OK(blanch_filter_process_planar_f32(filter.get(), nullptr, nullptr, 0));
    EXPECT_REFUSED(blanch_filter_process_f32(filter.get(), block, nullptr, 1), "samples is null");
    EXPECT_REFUSED(blanch_filter_flush_planar_f32(filter.get(), one_missing.data(), length),
                   "a channel is null");
    EXPECT_REFUSED(blanch_filter_flush_f32(filter.get(), block, 511), "room for 512");
}

TEST_F(CErrors, BelongToTheirThread) {
    EXPECT_REFUSED(blanch_filter_reset(nullptr), "handle");
    std::thread([] { EXPECT_STREQ(blanch_last_error(), ""); }).join();
}

TEST_F(CErrors, TheVersionIsTheCommands) {
    EXPECT_EQ(succeeds("blanch --version"), "blanch " + std::string(blanch_version()) + "\n");
}

}  // namespace blanch::test
