#include <future>

#include "apps/lv2/each_plugin.hpp"
#include "support/allocations.hpp"

namespace blanch::test {
namespace {

/// The noise of the talk, which is also written as `noise.wav`.
Channels noise_alone(std::size_t channels, std::size_t length = 8000) {
    Channels noise;
    for (std::size_t c = 0; c < channels; ++c) {
        noise.push_back(coloured_noise<float>(length, 7 + c, 0.02));
    }
    write_audio("noise.wav", {noise});
    return noise;
}

/// Holds the switch on while the sample plays. The next block ends the lesson.
void teach(Host& host, const Channels& sample) {
    host["learn"] = 1;
    host.play(sample);
    host["learn"] = 0;
}

}  // namespace

TEST_P(EachPlugin, LearnsWhatTheCommandLearnsAndChangesOverWithoutAGap) {
    Host host(uri(), rate_hz);
    Host untaught(uri(), rate_hz);
    const Channels noise = noise_alone(host.channels());
    const Channels stopped(host.channels(), std::vector<float>(100'001));
    for (const Channels& audio : {stopped, noise}) {
        teach(host, audio);
        untaught.play(audio);
        EXPECT_EQ(host["status"], listening);
    }
    const Channels heard = host.play(talk);
    EXPECT_EQ(host["status"], learnt);
    EXPECT_EQ(part(heard, 0, handover - fade), part(untaught.play(talk), 0, handover - fade));
    const Channels expected = by_command(talk, "--noise-sample noise.wav");
    EXPECT_LT(largest_difference(part(heard, handover), part(expected, handover)), 1e-6F);

    host["signal"] = keep_speech;
    host.restart();
    EXPECT_LT(largest_difference(host.play(talk),
                                 by_command(talk, "--noise-sample noise.wav --signal speech")),
              1e-6F);
}

TEST_P(EachPlugin, ASavedStateBringsTheNoiseBackAtAnyRateEvenWithTheSwitchLeftOn) {
    Host first(uri(), rate_hz);
    const std::string untaught = first.saved();
    first["learn"] = 1;
    first.play(noise_alone(first.channels(), 5 * std::size_t{rate_hz}));
    EXPECT_EQ(first["status"], learnt);
    const std::string session = first.saved();

    for (const int at_hz : {rate_hz, 48000}) {
        Host host(uri(), at_hz);
        host.restore(session);
        EXPECT_EQ(host["learn"], 1);
        const Channels expected =
            by_command(talk, "--noise-sample noise.wav", at_hz, host.latency());
        EXPECT_LT(largest_difference(host.play(talk), expected), 1e-6F);
        EXPECT_EQ(host["status"], learnt);
        EXPECT_TRUE(host.saved() == session);
    }
    first.restore(untaught);
    EXPECT_LT(largest_difference(first.play(talk), by_command(talk)), 1e-6F);
}

TEST_P(EachPlugin, AFailedLessonOrADamagedStateKeepsTheNoiseAndForgettingDropsIt) {
    Host host(uri(), rate_hz);
    const std::string untaught = host.saved();
    teach(host, noise_alone(host.channels()));
    host.play(talk);
    const std::string session = host.saved();

    teach(host, part(talk, 0, 500));
    host.play(talk);
    EXPECT_EQ(host["status"], heard_too_little);
    for (const std::string word : {"version", "steadiness", "atoms"}) {
        host.restore(std::string(session).replace(session.find(word), 1, "?"));
        EXPECT_TRUE(host.saved() == session) << word;
    }

    host["forget"] = 1;
    host.play(part(talk, 0, 1));
    host["forget"] = 0;
    EXPECT_EQ(host["status"], none_learnt);
    EXPECT_TRUE(host.saved() == untaught);
    host.restart();
    EXPECT_LT(largest_difference(host.play(talk), by_command(talk)), 1e-6F);
}

TEST_P(EachPlugin, AStateOverridesALessonThatIsStillWaiting) {
    Host host(uri(), rate_hz, Worker::on_request);
    const std::string untaught = host.saved();
    teach(host, noise_alone(host.channels()));
    host.play(talk);
    EXPECT_EQ(host["status"], learning);
    host.restore(untaught);
    host.work();
    host.play(talk);
    EXPECT_EQ(host["status"], none_learnt);
}

TEST_P(EachPlugin, SaysSoIfTheHostHasNoWorker) {
    Host host(uri(), rate_hz, Worker::absent);
    host["learn"] = 1;
    EXPECT_LT(largest_difference(host.play(talk), by_command(talk)), 1e-6F);
    EXPECT_EQ(host["status"], host_cannot_learn);
}

TEST_P(EachPlugin, TheAudioThreadNeverReachesMallocWhileAnotherLearnsAndSaves) {
    Host host(uri(), rate_hz, Worker::on_request);
    const Channels noise = noise_alone(host.channels(), 4000);
    const auto play = [&] {
        Channels audio = noise;
        EXPECT_EQ(allocations_during([&] { host.play_in_place(audio, 64); }), 0U);
    };
    for (const float signal : {0.0F, keep_speech, keep_anything}) {
        host["signal"] = host["strength"] = signal;
        host["enabled"] = host["learn"] = 1;
        play();
        host["enabled"] = host["learn"] = 0;
        for (int i = 0; i < 5; ++i) play();  // Until any change of engines is over
        EXPECT_EQ(host["status"], learning);
        const std::future<void> worker = std::async(std::launch::async, [&] {
            host.work();
            host.saved();
        });
        play();
        worker.wait();
        for (int i = 0; i < 3; ++i) play();
        EXPECT_EQ(host["status"], learnt);
    }
}

}  // namespace blanch::test
