#include "support.hpp"

namespace {

InspectorOptions quiet() {
    InspectorOptions options;
    options.quiet = true;
    return options;
}

TEST(Inspector, ItPrintsItsUrlUnlessItIsQuiet) {
    World world;
    for (const bool is_quiet : {false, true}) {
        testing::internal::CaptureStderr();
        Inspector inspector(world, is_quiet ? quiet() : InspectorOptions{});
        const std::string printed = testing::internal::GetCapturedStderr();
        EXPECT_EQ(inspector.url().rfind("http://127.0.0.1:", 0), 0u);
        EXPECT_EQ(printed.find(inspector.url()) == std::string::npos, is_quiet) << printed;
        world.tick();
        inspector.poll();
        EXPECT_FALSE(inspector.is_watched() || inspector.is_paused());
    }
}

TEST(Inspector, ItsPortIsItsOwnUntilItOrTheLibraryEnds) {
    InspectorOptions options = quiet();
    World world, other;
    const Inspector first(world, options);
    options.port = static_cast<uint16_t>(std::stoi(first.url().substr(std::string("http://127.0.0.1:").size())));
    EXPECT_FAILS(TKS_ERROR_INVALID_STATE, "already", Inspector second(world, quiet()));
    EXPECT_FAILS(TKS_ERROR_IO, std::to_string(options.port).c_str(), Inspector second(other, options));

    tickstone::shutdown();
    EXPECT_FAILS(TKS_ERROR_INVALID_HANDLE, "world", first.url());
    World next;
    EXPECT_NE(Inspector(next, options).url().find(std::to_string(options.port)), std::string::npos);
}

TEST(Inspector, BadOptionsAreNamed) {
    World world;
    InspectorOptions options = quiet();
    options.history = std::numeric_limits<float>::quiet_NaN();
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "desc.history", Inspector inspector(world, options));
    EXPECT_EQ(tks_inspector_poll(world.handle()), TKS_ERROR_INVALID_STATE);
}

}  // namespace
