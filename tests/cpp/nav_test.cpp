#include <atomic>
#include <thread>

#include "support.hpp"

namespace {

/// Two floors, 10 wide, with a gap of 4 between them along x.
constexpr std::string_view banks =
    "v 0 0 0\nv 0 0 10\nv 10 0 10\nv 10 0 0\nf 1 2 3 4\nv 14 0 0\nv 14 0 10\nv 24 0 10\nv 24 0 0\nf 5 6 7 8\n";
const std::vector<Vec3> square{{0, 0, 0}, {0, 0, 30}, {30, 0, 30}, {30, 0, 0}};
const std::vector<uint32_t> square_indices{0, 1, 2, 0, 2, 3};

TEST(Navigation, AMeshIsBakedSavedAndAsked) {
    BakeSettings settings;
    settings.volumes.push_back({{{12, -1, -1}, {12, -1, 22}, {18, -1, 22}, {18, -1, -1}}, 2, 1});
    const NavMesh mesh = NavMesh::load(NavMesh::bake(square, square_indices, settings).save());
    const Vec3 west{5, 0, 5}, east{25, 0, 5};
    EXPECT_EQ(mesh.info().islands, 1u);
    EXPECT_EQ(mesh.nearest({15, 1, 5}).area, 1);
    EXPECT_FALSE(mesh.nearest({90, 0, 5}));
    EXPECT_NEAR(mesh.height(west).value(), 0.2, 0.01);
    EXPECT_FALSE(mesh.height({-1, 0, 5}));
    EXPECT_TRUE(mesh.is_reachable(west, east));

    NavPaths paths;
    NavFilter dear, dry;
    dear.costs[1] = 20;
    dry.excluded_areas = 1 << 1;
    EXPECT_NEAR(mesh.find_path(west, east, paths).length, 20, 0.01);
    EXPECT_GT(mesh.find_path(west, east, paths, dear).length, 40);
    EXPECT_NEAR(mesh.raycast(west, east, dry).fraction, 0.35, 0.03);
    EXPECT_NEAR(mesh.move_along(west, east, dry).position.x, 12, 0.5);
    RandomStream random(1);
    EXPECT_EQ(mesh.random_point(random, dry).area, 0);
    EXPECT_NEAR(mesh.random_point_near(east, 1, random).position.x, 25, 1);
    EXPECT_NE(*random.state(), 1u);
}

TEST(Navigation, BadInputIsRefusedByName) {
    BakeSettings settings;
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "index 7", NavMesh::bake(square, std::vector<uint32_t>{0, 1, 7}));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "winding", NavMesh::bake(square, std::vector<uint32_t>{0, 2, 1}));
    EXPECT_FAILS(TKS_ERROR_CORRUPT, "not a Tickstone navmesh", NavMesh::load(std::vector<uint8_t>(40)));
    BakeProgress progress;
    settings.progress = progress.handle();
    const NavMesh mesh = NavMesh::bake_obj(banks, settings);
    EXPECT_EQ(progress.fraction(), 1);
    progress.cancel();
    EXPECT_FAILS(TKS_ERROR_INVALID_STATE, "cancelled", NavMesh::bake_obj(banks, settings));

    NavFilter filter;
    filter.costs[3] = -1;
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "area 3", mesh.nearest({}, filter));
    EXPECT_FAILS(TKS_ERROR_INVALID_ARGUMENT, "trips[0]", mesh.raycast({}, {0, std::nanf(""), 0}));
    EXPECT_FAILS(TKS_ERROR_NOT_FOUND, "no navmesh", nav_mesh(World()));
    tickstone::shutdown();
    EXPECT_FAILS(TKS_ERROR_INVALID_HANDLE, "navmesh", mesh.info());
}

TEST(Navigation, CornersThatDoNotFitAreCountedAndNothingElseIsWritten) {
    const NavMesh mesh = NavMesh::bake_obj(banks);
    const TksNavTrip trips[] = {{{2, 0, 2}, {20, 0, 2}}, {{2, 0, 2}, {5, 0, 6}}};
    TksNavPath paths[2] = {};
    TksVec3 corner{};
    size_t count = 0;
    EXPECT_EQ(tks_nav_find_paths(mesh.handle(), nullptr, trips, 2, paths, &corner, nullptr, 1, &count),
              TKS_ERROR_BUFFER_TOO_SMALL);
    EXPECT_TRUE(count == 2 && paths[1].length == 0 && corner.x == 0);
    EXPECT_EQ(tks_nav_find_paths(mesh.handle(), nullptr, trips, 2, paths, nullptr, nullptr, 0, nullptr), TKS_OK);
    EXPECT_EQ(paths[0].status, uint32_t{TKS_NAV_PATH_IMPOSSIBLE});
    EXPECT_NEAR(paths[1].length, 5, 0.01);
}

TEST(Navigation, AnAgentGoesRoundAnObstacleAndOverALink) {
    World world;
    set_nav_mesh(world, NavMesh::bake_obj(banks));
    world.set_singleton(NavSettings{100, 1, {{0, 2}}});
    world.spawn(Position{{5, 1, 5}}, NavObstacle::cylinder(1, 2));
    const Entity link = world.spawn(NavLink{{8.5, 0, 5}, {15.5, 0, 5}});
    const Entity agent = world.spawn(Position{{2, 0, 5}}, NavAgent(4).move_to({22, 0, 5}));
    world.tick();
    EXPECT_GT(nav_corners(world, agent).size(), 2u);
    EXPECT_EQ(debug_lines(world, TKS_DRAW_NAV_PATHS).size() + 1, nav_corners(world, agent).size());
    NavPaths paths;
    const NavPath path = nav_mesh(world).find_path({2, 0, 5}, {22, 0, 5}, paths);
    EXPECT_EQ(path.links[path.links.size() - 3], link);

    world.tick(480);
    std::vector<NavEventKind> kinds;
    for (const NavEvent& event : nav_events(world)) kinds.push_back(event.kind);
    EXPECT_EQ(kinds, (std::vector{NavEventKind::LinkStarted, NavEventKind::LinkEnded, NavEventKind::Arrived}));
    EXPECT_EQ(world.get<NavAgent>(agent).status, NavStatus::Arrived);
    EXPECT_EQ(nav_stats(world).agents, 1u);
}

TEST(Navigation, ThreadsAskAWorldsMeshWhileItChanges) {
    World world;
    set_nav_mesh(world, NavMesh::bake(square, square_indices));
    const NavMesh mesh = nav_mesh(world);
    const Entity cart = world.spawn(Position{{15, 1, 15}}, NavObstacle::box({2, 2, 6}));
    update_nav_mesh(world);
    std::atomic<int> detours{0};
    std::vector<std::thread> threads;
    for (int thread = 0; thread < 4; ++thread) {
        threads.emplace_back([&] {
            NavPaths paths;
            for (int round = 0; round < 500; ++round) {
                detours += mesh.find_path({2, 0, 15}, {28, 0, 15}, paths).corners.size() > 2;
            }
        });
    }
    for (int tick = 0; tick < 100; ++tick) {
        world.get_mut<Position>(cart).value.x += 0.0625f;
        world.tick();
    }
    for (std::thread& thread : threads) thread.join();
    EXPECT_EQ(detours, 2000);
    EXPECT_FALSE(mesh.height({21, 0, 15}));
}

}  // namespace
