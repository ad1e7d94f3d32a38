// Recast and Detour, set up as RecastDemo does for one tile and for its crowd tool.

#include <recastnavigation/DetourAlloc.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

namespace {

constexpr float CELL = 0.3f, CELL_HEIGHT = 0.2f, HEIGHT = 2.0f, RADIUS = 0.6f, CLIMB = 0.9f;
constexpr int HEIGHT_CELLS = 10, RADIUS_CELLS = 2, CLIMB_CELLS = 4, MAX_PATH = 256;
constexpr float REACH[3] = {2, 4, 2};
constexpr size_t HEADER = alignof(std::max_align_t);

size_t live_bytes = 0;

void *allocate(size_t size, dtAllocHint) {
    char *block = static_cast<char *>(std::malloc(size + HEADER));
    *reinterpret_cast<size_t *>(block) = size;
    live_bytes += size;
    return block + HEADER;
}

void release(void *memory) {
    char *block = static_cast<char *>(memory) - HEADER;
    live_bytes -= *reinterpret_cast<size_t *>(block);
    std::free(block);
}

template <class T> auto own(T *object, void (*destroy)(T *)) { return std::unique_ptr<T, void (*)(T *)>(object, destroy); }

} // namespace

extern "C" {

size_t peer_live_bytes() { return live_bytes; }

dtNavMesh *peer_bake(const float *vertices, int vertex_count, const int *triangles, int triangle_count) {
    dtAllocSetCustom(allocate, release);
    rcContext context(false);
    float low[3], high[3];
    int width, depth;
    rcCalcBounds(vertices, vertex_count, low, high);
    rcCalcGridSize(low, high, CELL, &width, &depth);

    auto solid = own(rcAllocHeightfield(), rcFreeHeightField);
    auto open = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = own(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = own(rcAllocPolyMesh(), rcFreePolyMesh);
    auto detail = own(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    std::vector<unsigned char> areas(triangle_count);
    rcMarkWalkableTriangles(&context, 45, vertices, vertex_count, triangles, triangle_count, areas.data());
    if (!rcCreateHeightfield(&context, *solid, width, depth, low, high, CELL, CELL_HEIGHT) ||
        !rcRasterizeTriangles(&context, vertices, vertex_count, triangles, areas.data(), triangle_count, *solid, CLIMB_CELLS))
        return nullptr;
    rcFilterLowHangingWalkableObstacles(&context, CLIMB_CELLS, *solid);
    rcFilterLedgeSpans(&context, HEIGHT_CELLS, CLIMB_CELLS, *solid);
    rcFilterWalkableLowHeightSpans(&context, HEIGHT_CELLS, *solid);
    if (!rcBuildCompactHeightfield(&context, HEIGHT_CELLS, CLIMB_CELLS, *solid, *open) ||
        !rcErodeWalkableArea(&context, RADIUS_CELLS, *open) || !rcBuildDistanceField(&context, *open) ||
        !rcBuildRegions(&context, *open, 0, 8 * 8, 20 * 20) || !rcBuildContours(&context, *open, 1.3f, 40, *contours) ||
        !rcBuildPolyMesh(&context, *contours, 6, *polygons) ||
        !rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * CELL, CELL_HEIGHT, *detail))
        return nullptr;
    std::fill_n(polygons->flags, polygons->npolys, 1);

    dtNavMeshCreateParams params{};
    params.verts = polygons->verts;
    params.vertCount = polygons->nverts;
    params.polys = polygons->polys;
    params.polyAreas = polygons->areas;
    params.polyFlags = polygons->flags;
    params.polyCount = polygons->npolys;
    params.nvp = polygons->nvp;
    params.detailMeshes = detail->meshes;
    params.detailVerts = detail->verts;
    params.detailVertsCount = detail->nverts;
    params.detailTris = detail->tris;
    params.detailTriCount = detail->ntris;
    params.walkableHeight = HEIGHT;
    params.walkableRadius = RADIUS;
    params.walkableClimb = CLIMB;
    params.cs = CELL;
    params.ch = CELL_HEIGHT;
    params.buildBvTree = true;
    rcVcopy(params.bmin, polygons->bmin);
    rcVcopy(params.bmax, polygons->bmax);
    unsigned char *data;
    int size;
    if (!dtCreateNavMeshData(&params, &data, &size)) return nullptr;
    dtNavMesh *mesh = dtAllocNavMesh();
    return dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)) ? mesh : nullptr;
}

void peer_free_mesh(dtNavMesh *mesh) { dtFreeNavMesh(mesh); }

dtNavMeshQuery *peer_query(const dtNavMesh *mesh) {
    dtNavMeshQuery *query = dtAllocNavMeshQuery();
    query->init(mesh, 2048);
    return query;
}

void peer_free_query(dtNavMeshQuery *query) { dtFreeNavMeshQuery(query); }

// The length of the straight path, or -1 if it does not reach the goal.
float peer_path(const dtNavMeshQuery *query, const float *start, const float *goal) {
    static const dtQueryFilter filter;
    dtPolyRef first = 0, last = 0, corridor[MAX_PATH];
    float from[3], to[3], corners[3 * MAX_PATH], length = 0;
    int polygon_count = 0, corner_count = 0;
    query->findNearestPoly(start, REACH, &filter, &first, from);
    query->findNearestPoly(goal, REACH, &filter, &last, to);
    query->findPath(first, last, from, to, &filter, corridor, &polygon_count, MAX_PATH);
    if (polygon_count == 0 || corridor[polygon_count - 1] != last) return -1;
    query->findStraightPath(from, to, corridor, polygon_count, corners, nullptr, nullptr, &corner_count, MAX_PATH);
    for (int corner = 1; corner < corner_count; corner++) length += rcVdist(&corners[3 * corner - 3], &corners[3 * corner]);
    return length;
}

// `trips` holds a start and a goal for each agent.
dtCrowd *peer_crowd(dtNavMesh *mesh, const float *trips, int count, float speed, float acceleration) {
    dtCrowd *crowd = dtAllocCrowd();
    crowd->init(count, RADIUS, mesh);
    dtObstacleAvoidanceParams medium = *crowd->getObstacleAvoidanceParams(0);
    medium.velBias = 0.5f;
    medium.adaptiveDivs = 5;
    medium.adaptiveRings = 2;
    medium.adaptiveDepth = 2;
    crowd->setObstacleAvoidanceParams(0, &medium);

    dtCrowdAgentParams params{};
    params.radius = RADIUS;
    params.height = HEIGHT;
    params.maxAcceleration = acceleration;
    params.maxSpeed = speed;
    params.collisionQueryRange = 12 * RADIUS;
    params.pathOptimizationRange = 30 * RADIUS;
    params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    for (int agent = 0; agent < count; agent++) {
        dtPolyRef polygon = 0;
        float goal[3];
        crowd->getNavMeshQuery()->findNearestPoly(&trips[6 * agent + 3], REACH, crowd->getFilter(0), &polygon, goal);
        if (!crowd->requestMoveTarget(crowd->addAgent(&trips[6 * agent], &params), polygon, goal)) return nullptr;
    }
    return crowd;
}

void peer_step(dtCrowd *crowd, float seconds) { crowd->update(seconds, nullptr); }

void peer_position(dtCrowd *crowd, int agent, float *position) { rcVcopy(position, crowd->getAgent(agent)->npos); }

void peer_free_crowd(dtCrowd *crowd) { dtFreeCrowd(crowd); }
}
