#include "arguments/values.hpp"

#include <algorithm>
#include <vector>

#include "support/messages.hpp"

namespace blanch::cli {

CLI::Validator between(double low, double high) {
    const std::string range = detail::to_text(low) + " to " + detail::to_text(high);
    const auto check = [=](const std::string& text) {
        double value = 0;
        const bool valid = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
        return valid ? std::string() : text + " is not a number from " + range;
    };
    return {check, range};
}

Pause pause_from(const std::string& text) {
    const std::vector<std::string> times = CLI::detail::split(text, ':');
    const auto is_time = [](const std::string& time) { return between(0, 1e7)(time).empty(); };
    if (times.size() != 2 || !std::ranges::all_of(times, is_time)) {
        throw UsageError("--pause: " + text + " is not START:END in seconds, such as 2:3.5");
    }
    Pause pause;
    CLI::detail::lexical_cast(times[0], pause.start_s);
    CLI::detail::lexical_cast(times[1], pause.end_s);
    return pause;
}

void read_integers_as_decimal(CLI::App& command) {
    const auto to_decimal = [](std::string& text) {
        const std::size_t start = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
        if (text.find_first_not_of("0123456789", start) != std::string::npos) {
            return text + " is not a whole number";
        }
        while (text.size() > start + 1 && text[start] == '0') text.erase(start, 1);
        return std::string();
    };
    for (CLI::Option* option : command.get_options()) {
        const std::string type = option->get_type_name();
        if (type.starts_with("INT") || type.starts_with("UINT")) {
            option->transform(CLI::Validator(to_decimal, ""));
        }
    }
}

}  // namespace blanch::cli
