#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

class SignalOption : public Command {
protected:
    std::string result_of(const std::string& verb, const std::string& options) {
        return succeeds("blanch " + verb + " in.wav - " + options);
    }
};

TEST_F(SignalOption, TheDefaultFollowsTheVerbWhateverTheMethod) {
    for (const std::string method : {"--method parnmf", "--method adaptive-nmf --preset fast"}) {
        const std::string white = result_of("whiten", method);
        EXPECT_TRUE(white == result_of("whiten", method + " --signal anything")) << method;
        EXPECT_TRUE(white != result_of("whiten", method + " --signal speech")) << method;
        const std::string noise = result_of("noise", method);
        EXPECT_TRUE(noise == result_of("noise", method + " --signal speech")) << method;
        EXPECT_TRUE(noise != result_of("noise", method + " --signal anything")) << method;
    }
}

TEST_F(SignalOption, IsRefusedWhereItWouldBeIgnored) {
    rejects("blanch whiten in.wav out.wav --signal music", "--signal");
    rejects("blanch whiten in.wav out.wav --signal speech --method mmse", "--signal needs");
    rejects("blanch whiten in.wav out.wav --signal speech --preset paper", "--preset paper");
    rejects("blanch noise in.wav out.csv --preset fast --method imcra", "--preset fast needs");
    rejects("blanch enhance in.wav out.wav --signal anything", "sample");
    rejects("blanch pitch in.wav out.csv --signal speech", "--signal");
    const std::string corpus = " --speech in.wav --noise in.wav --signal speech";
    rejects("blanch evaluate pitch" + corpus, "--signal");
    rejects("blanch evaluate whiten --method mmse oracle" + corpus, "--signal needs");
}

}  // namespace
}  // namespace blanch::test
