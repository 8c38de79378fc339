/* Code that needs the system's libstdc++ in good order: its locales, streams and exceptions. */
#include <sstream>
#include <stdexcept>

extern "C" bool extension_works() {
    std::ostringstream text;
    text << 42 << ' ' << 1.5;
    try {
        throw std::runtime_error(text.str());
    } catch (const std::exception &error) {
        return error.what() == std::string("42 1.5");
    }
}
