#include <array>
#include <limits>

#include "bindings/c/handles.hpp"
#include "support/allocations.hpp"

namespace blanch::test {

class CFilter : public CInterface {
protected:
    /// The whole stream in uneven blocks, in place, with the latency removed.
    [[nodiscard]] std::vector<float> through(const Owned<blanch_filter>& filter) const {
        const std::size_t latency = blanch_filter_latency(filter.get());
        std::vector<float> audio = interleave(floats);
        audio.resize(2 * (length + latency));
        for (std::size_t done = 0, count = 0; done < length; done += count) {
            count = std::min(3 * count + 1, length - done);
            float* block = &audio[2 * done];
            EXPECT_OK(blanch_filter_process_f32(filter.get(), block, block, count));
        }
        EXPECT_OK(blanch_filter_flush_f32(filter.get(), audio.data() + 2 * length, latency));
        audio.erase(audio.begin(), audio.begin() + 2 * detail::to_index(latency));
        return audio;
    }

    void expect_as_command(const Owned<blanch_filter>& filter, const std::string& arguments) const {
        succeeds("blanch " + arguments + " in.wav out.wav");
        EXPECT_EQ(largest_difference(through(filter), interleave(read_audio("out.wav").channels)),
                  0)
            << arguments;
        EXPECT_OK(blanch_filter_check(filter.get()));
    }
};

TEST_F(CFilter, WhitensAsTheCommandDoes) {
    expect_as_command(made(blanch_whitener_create, &stereo_config, nullptr), "whiten");
    blanch_config config = stereo_config;
    config.preset = BLANCH_PRESET_FAST;
    config.signal = BLANCH_SIGNAL_SPEECH;
    const double level_dbfs = -30;
    const blanch_whiten_options options{12, &level_dbfs, true, true};
    expect_as_command(
        made(blanch_whitener_create, &config, &options),
        "whiten --preset fast --signal speech --order 12 --noise-dbfs -30 --link --zero-latency");
}

TEST_F(CFilter, EnhancesAsTheCommandDoes) {
    expect_as_command(made(blanch_enhancer_create, &stereo_config, nullptr), "enhance");
    blanch_config config = stereo_config;
    config.method = BLANCH_METHOD_IMCRA;
    const double limit_db = 9;
    const blanch_enhance_options options{&limit_db, true, true};
    expect_as_command(made(blanch_enhancer_create, &config, &options),
                      "enhance --method imcra --max-attenuation-db 9 --conventional --independent");
}

TEST_F(CFilter, SharesANoiseSamplesModelWithTheCommand) {
    const blanch_config config = config_with_sample();
    const auto filter = made(blanch_enhancer_create, &config, nullptr);
    expect_as_command(filter, "enhance --noise-sample noise.wav --save-model theirs.json");

    char* text = nullptr;
    EXPECT_OK(blanch_model_write(&text, made(blanch_filter_adapted_model, filter.get()).get()));
    const std::string ours = text;
    blanch_text_destroy(text);
    EXPECT_EQ(ours, read_bytes("theirs.json"));

    for (auto model :
         {+[](const std::string&) { return made(blanch_model_load, "theirs.json"); },
          +[](const std::string& s) { return made(blanch_model_parse, s.data(), s.size()); }}) {
        Owned<blanch_model> handle = model(ours);
        blanch_config from_model = stereo_config;
        from_model.model = handle.get();
        const auto second = made(blanch_enhancer_create, &from_model, nullptr);
        handle.reset();
        expect_as_command(second, "enhance --model theirs.json");
    }
}

TEST_F(CFilter, GivesTheSameInEveryLayoutWithoutAllocating) {
    const auto filter = made(blanch_enhancer_create, &stereo_config, nullptr);
    const std::size_t latency = blanch_filter_latency(filter.get());
    for (auto& plane : floats) plane.resize(length + latency);
    for (auto& plane : integers) plane.resize(length + latency);
    std::vector<float> f32 = interleave(floats);
    Integers s16 = interleave(integers);
    const std::array planes_f32{pointers_to(floats), pointers_to(floats, length)};
    const std::array planes_s16{pointers_to(integers), pointers_to(integers, length)};

    blanch_filter* f = filter.get();
    const std::size_t allocations = allocations_during([&] {
        blanch_filter_process_f32(f, f32.data(), f32.data(), length);
        blanch_filter_flush_f32(f, &f32[2 * length], latency);
        blanch_filter_process_s16(f, s16.data(), s16.data(), length);
        blanch_filter_flush_s16(f, &s16[2 * length], latency);
        blanch_filter_process_planar_f32(f, planes_f32[0].data(), planes_f32[0].data(), length);
        blanch_filter_flush_planar_f32(f, planes_f32[1].data(), latency);
        blanch_filter_process_planar_s16(f, planes_s16[0].data(), planes_s16[0].data(), length);
        blanch_filter_flush_planar_s16(f, planes_s16[1].data(), latency);
        blanch_filter_set_max_attenuation_db(f, 10);
        blanch_filter_reset(f);
    });
    EXPECT_EQ(allocations, 0U);
    EXPECT_GT(mean_power<float>(f32), 1e-5);
    EXPECT_EQ(interleave(floats), f32);
    EXPECT_EQ(s16, to_integers(f32));
    EXPECT_EQ(interleave(integers), s16);
}

TEST_F(CFilter, ChangesItsLimitBetweenBlocks) {
    const auto filter = made(blanch_enhancer_create, &stereo_config, nullptr);
    EXPECT_OK(blanch_filter_set_max_attenuation_db(filter.get(), 0));
    EXPECT_OK(blanch_filter_reset(filter.get()));
    EXPECT_LT(largest_difference(through(filter), interleave(floats)), 1e-5F);
    EXPECT_REFUSED(blanch_filter_set_max_attenuation_db(filter.get(), -6), "from 0 to 100");
    const auto whitener = made(blanch_whitener_create, &stereo_config, nullptr);
    EXPECT_REFUSED(blanch_filter_set_max_attenuation_db(whitener.get(), 6), "only an enhancer");
}

TEST_F(CFilter, ClipsIntegersAndSaysSo) {
    const double level_dbfs = 0;
    const blanch_whiten_options options{0, &level_dbfs, false, false};
    const auto filter = made(blanch_whitener_create, &stereo_config, &options);
    std::vector<float> f32 = interleave(floats);
    Integers s16 = interleave(integers);
    EXPECT_OK(blanch_filter_process_f32(filter.get(), f32.data(), f32.data(), length));
    EXPECT_OK(blanch_filter_reset(filter.get()));
    EXPECT_OK(blanch_filter_process_s16(filter.get(), s16.data(), s16.data(), length));
    for (float& sample : f32) sample = std::clamp(sample, -1.0F, 32767.0F / 32768);
    EXPECT_EQ(s16, to_integers(f32));
    EXPECT_GT(blanch_filter_clipped_samples(filter.get()), 1000U);
    EXPECT_STATUS(blanch_filter_check(filter.get()), BLANCH_DOUBTFUL_RESULT, "were clipped");
}

TEST_F(CFilter, DoubtsInvalidSamplesAndASampleThatDoesNotFit) {
    const blanch_config config = config_with_sample();
    const auto filter = made(blanch_enhancer_create, &config, nullptr);
    std::vector<float> audio = scaled(interleave(floats), 0.01);
    audio[101] = std::numeric_limits<float>::quiet_NaN();
    EXPECT_OK(blanch_filter_process_f32(filter.get(), audio.data(), audio.data(), length));
    EXPECT_EQ(blanch_filter_invalid_samples(filter.get()), 1U);
    EXPECT_STATUS(blanch_filter_check(filter.get()), BLANCH_DOUBTFUL_RESULT, "dB louder");
    EXPECT_THAT(blanch_last_error(), HasSubstr("1 NaN"));
}

}  // namespace blanch::test
