// Writes the test files into the current folder, with the Alembic library. See `make alembic`.
#include <Alembic/AbcCoreOgawa/All.h>
#include <Alembic/AbcGeom/All.h>

using namespace Alembic::AbcGeom;
using std::vector;

static OArchive create(const char *name) { return OArchive(Alembic::AbcCoreOgawa::WriteArchive(), name); }

static uint32_t uniform(OArchive &archive, double rate, double start = 0) {
  return archive.addTimeSampling(TimeSampling(1 / rate, start));
}

// A quad and then triangles, side by side. They are clockwise from +Z, so they face it.
struct Strip {
  vector<V3f> points;
  vector<int32_t> corners, sides;
  Strip(int triangles, float height) {
    points = {{0, 0, 0}, {0, 1, 0}, {1, 1, height}, {1, 0, height}};
    corners = {0, 1, 2, 3};
    sides = {4};
    for (int i = 0; i < triangles; i++) {
      points.push_back({2.f + i, 0, height});
      corners.insert(corners.end(), {3 + i, 2, 4 + i});
      sides.push_back(3);
    }
  }
  template <class Sample = OPolyMeshSchema::Sample> Sample sample() const {
    return Sample(P3fArraySample(points), Int32ArraySample(corners), Int32ArraySample(sides));
  }
};

template <class T> static vector<T> ramp(size_t count, T start, T step) {
  vector<T> values;
  for (size_t i = 0; i < count; i++) values.push_back(T(start + step * float(i)));
  return values;
}

static OPolyMesh still(OObject parent, const char *name) {
  OPolyMesh mesh(parent, name);
  Strip strip(1, 0.5);
  auto sample = strip.sample();
  auto normals = ramp(5, N3f(0.5, 0.25, 1), N3f(-0.25, 0, 0));
  sample.setNormals({N3fArraySample(normals), kVertexScope});
  mesh.getSchema().set(sample);
  return mesh;
}

// UVs, normals and colours of every scope, indexed or not; face sets; a subdivision cage; curves.
static void surfaces() {
  OArchive archive = create("surfaces.abc");
  uint32_t time = uniform(archive, 24, 1 / 24.0);
  for (GeometryScope scope : {kConstantScope, kUniformScope, kVaryingScope, kVertexScope, kFacevaryingScope})
    for (bool indexed : {false, true}) {
      OPolyMesh mesh(archive.getTop(), "scope" + std::to_string(scope) + (indexed ? "_indexed" : ""), time);
      OC4fGeomParam paint(mesh.getSchema().getArbGeomParams(), "paint", indexed, scope, 1, time);
      size_t count = scope == kConstantScope ? 1 : scope == kUniformScope ? 2 : scope == kFacevaryingScope ? 7 : 5;
      vector<uint32_t> indices;
      for (size_t i = 0; i < count; i++) indices.push_back((2 * i + 1) % 3);
      for (int frame = 0; frame < 2; frame++) {
        auto uvs = ramp(indexed ? 3 : count, V2f(0, 0.25), V2f(0.125, 0.0625));
        auto normals = ramp(indexed ? 3 : count, N3f(frame, 0, 1), N3f(0, 0.25, 0));
        auto colors = ramp(indexed ? 3 : count, C4f(0.25, 0, 1, 0.5), C4f(0.125, 0.125, -0.125, 0));
        Strip strip(1, frame);
        auto sample = strip.sample();
        UInt32ArraySample picks = indexed ? UInt32ArraySample(indices) : UInt32ArraySample();
        sample.setUVs(indexed ? OV2fGeomParam::Sample(uvs, picks, scope) : OV2fGeomParam::Sample(uvs, scope));
        sample.setNormals(indexed ? ON3fGeomParam::Sample(normals, picks, scope) : ON3fGeomParam::Sample(normals, scope));
        mesh.getSchema().set(sample);
        paint.set(indexed ? OC4fGeomParam::Sample(colors, picks, scope) : OC4fGeomParam::Sample(colors, scope));
      }
    }
  OSubD cage(archive.getTop(), "cage", time);
  Strip strip(3, 1);
  cage.getSchema().set(strip.sample<OSubDSchema::Sample>());
  vector<int32_t> red = {3, 0}, blue = {1};
  cage.getSchema().createFaceSet("red").getSchema().set(OFaceSetSchema::Sample(red));
  cage.getSchema().createFaceSet("blue").getSchema().set(OFaceSetSchema::Sample(blue));
  vector<C3h> halves(7, C3h(0.5, 0.25, 1));
  OC3hGeomParam(cage.getSchema().getArbGeomParams(), "Cd", false, kVertexScope, 1).set({halves, kVertexScope});
  vector<C3c> bytes(5, C3c(255, 51, 0));
  OPolyMesh painted = still(archive.getTop(), "bytes");
  OC3cGeomParam(painted.getSchema().getArbGeomParams(), "tint", false, kVertexScope, 1).set({bytes, kVertexScope});
  vector<int32_t> length = {7};
  OCurves(archive.getTop(), "hair").getSchema().set(OCurvesSchema::Sample(strip.points, length));
}

// Every operation, a stack too long for a scalar, a mirror, instances and visibility.
static void hierarchy() {
  OArchive archive = create("hierarchy.abc");
  uint32_t time = uniform(archive, 30);
  OXform root(archive.getTop(), "root", time), arm(root, "arm", time), free(root, "free"), mirror(root, "mirror");
  OXform stack(archive.getTop(), std::string(300, 's'), time);
  still(arm, "hand"), still(free, "leaf"), still(stack, "top");
  OPolyMesh shown = still(root, "shown");
  mirror.addChildInstance(arm, "copy");
  stack.addChildInstance(mirror, "nested");
  auto rootVisible = CreateVisibilityProperty(root, time), armVisible = CreateVisibilityProperty(arm, time);
  CreateVisibilityProperty(shown, 0).set(kVisibilityVisible);
  XformSample alone, flipped;
  alone.setTranslation({0, 0, 9}), alone.setInheritsXforms(false), free.getSchema().set(alone);
  flipped.setScale({-1, 2, 1}), mirror.getSchema().set(flipped);
  for (int frame = 0; frame < 4; frame++) {
    XformSample a, b, c;
    a.addOp(XformOp(kTranslateOperation), V3d(frame, 2, 3));
    a.addOp(XformOp(kRotateOperation), V3d(1, 2, 3), 20.0 * frame);
    a.addOp(XformOp(kScaleOperation), V3d(1, 2, 0.5));
    b.addOp(XformOp(kRotateXOperation), 10.0 + frame), b.addOp(XformOp(kRotateYOperation), 20.0), b.addOp(XformOp(kRotateZOperation), 30.0 * frame);
    b.addOp(XformOp(kMatrixOperation), M44d(1, 0.5, 0, 0, 0, 1, 0, 0, 0.25, 0, 1, 0, 4, 5, frame, 1));
    for (int i = 0; i < 20; i++) c.addOp(XformOp(kMatrixOperation), M44d().setEulerAngles(V3d(0.01 * i, 0.02 * frame, 0)) * M44d().setTranslation(V3d(0.1, 0, 0)));
    root.getSchema().set(a), arm.getSchema().set(b), stack.getSchema().set(c);
    rootVisible.set(frame == 1 ? kVisibilityHidden : kVisibilityDeferred);
    armVisible.set(frame == 2 ? kVisibilityHidden : kVisibilityDeferred);
  }
}

// Topology that changes and goes empty, with repeats at both ends, which are not stored.
static void fluid() {
  OArchive archive = create("fluid.abc");
  OPolyMesh mesh(archive.getTop(), "fluid", archive.addTimeSampling(TimeSampling(TimeSamplingType(2, 0.1), {-0.025, 0.0})));
  for (int triangles : {1, 1, 3, -1, 1, 2, 2, 2}) {
    Strip strip(triangles, 1);
    if (triangles < 0) mesh.getSchema().set({P3fArraySample(strip.points.data(), 0), Int32ArraySample(strip.corners.data(), 0), Int32ArraySample(strip.sides.data(), 0)});
    else mesh.getSchema().set(strip.sample());
  }
}

// Points that are born and die, at uneven times, under a scale.
static void sparks() {
  OArchive archive = create("sparks.abc");
  uint32_t time = archive.addTimeSampling(TimeSampling(TimeSamplingType(TimeSamplingType::kAcyclic), {0.5, 0.6, 0.85, 1.5}));
  OXform scale(archive.getTop(), "scale");
  XformSample twice;
  twice.setScale({2, 2, 2}), scale.getSchema().set(twice);
  OPoints cloud(scale, "sparks", time);
  OC3fGeomParam color(cloud.getSchema().getArbGeomParams(), "Cd", false, kVaryingScope, 1, time);
  for (int frame = 0; frame < 4; frame++) {
    size_t count = 2 + frame % 3;
    vector<uint64_t> ids;
    for (size_t i = 0; i < count; i++) ids.push_back((1ull << 40) + frame + i);
    auto points = ramp(count, V3f(0, frame, 0), V3f(1, 0, 0.5));
    auto widths = ramp(count, 0.25f, 0.125f * frame);
    auto colors = ramp(count, C3f(1, 0.25 * frame, 0), C3f(-0.25, 0, 0.25));
    cloud.getSchema().set({points, ids, V3fArraySample(), OFloatGeomParam::Sample(widths, kVaryingScope)});
    color.set({colors, kVaryingScope});
  }
}

// Objects sampled at 0 s and 1 s, beside one that is sampled four times a second.
static void rates() {
  OArchive archive = create("rates.abc");
  uint32_t slow = uniform(archive, 1), fast = uniform(archive, 4);
  OPolyMesh clock(archive.getTop(), "clock", fast), bends(archive.getTop(), "bends", slow), grows(archive.getTop(), "grows", slow);
  OPoints cloud(archive.getTop(), "cloud", slow);
  OXform turn(archive.getTop(), "turn", slow);
  still(turn, "blade");
  for (int frame = 0; frame < 6; frame++) clock.getSchema().set(Strip(0, frame).sample());
  for (int frame = 0; frame < 2; frame++) {
    Strip strip(0, 8 * frame);
    auto sample = strip.sample();
    vector<N3f> normals(4, N3f(frame, 0, 1 - frame));
    sample.setNormals({N3fArraySample(normals), kVertexScope});
    bends.getSchema().set(sample);
    grows.getSchema().set(Strip(frame, 8 * frame).sample());
    vector<uint64_t> ids = {1u + frame, 2u + frame};
    auto points = ramp(2, V3f(frame, 4 * frame, 0), V3f(1, 0, 0));
    cloud.getSchema().set({points, ids});
    XformSample pose;
    pose.setMatrix(M44d().setAxisAngle(V3d(0, 0, 1), DegreesToRadians(170.0 + 120 * frame)) * M44d().setTranslation(V3d(0, 0, 4 * frame)));
    turn.getSchema().set(pose);
  }
}

// Houdini's names for attributes, after properties whose headers need 2 and 4 bytes a number.
static void extras() {
  OArchive archive = create("extras.abc");
  OPoints cloud(archive.getTop(), "cloud");
  OCompoundProperty params = cloud.getSchema().getArbGeomParams();
  OInt32Property(params, std::string(300, 'n')).set(0);
  OInt32Property counter(params, "counter", uniform(archive, 24));
  for (int i = 0; i < 70000; i++) counter.set(i > 69000);
  vector<V3f> points = {{1, 2, 3}, {4, 5, 6}};
  vector<uint64_t> ids = {7, 3};
  vector<float> colors = {1, 0.5, 0, 0, 0.5, 1}, alphas = {0.25, 0.75};
  vector<double> radius = {1.5};
  cloud.getSchema().set({points, ids});
  OFloatGeomParam(params, "Cd", false, kVaryingScope, 3).set({colors, kVaryingScope});
  OFloatGeomParam(params, "Alpha", false, kVaryingScope, 1).set({alphas, kVaryingScope});
  ODoubleGeomParam(params, "pscale", false, kConstantScope, 1).set({radius, kConstantScope});
  // Its UVs are per point though they say otherwise, and its colours fit nothing.
  OPolyMesh mesh = still(archive.getTop(), "mislabelled");
  auto uvs = ramp(5, V3f(0, 0.25, 9), V3f(0.25, 0, 0));
  vector<C3f> few(3, C3f(1));
  OV3fGeomParam(mesh.getSchema().getArbGeomParams(), "uv", false, kFacevaryingScope, 1).set({uvs, kFacevaryingScope});
  OC3fGeomParam(mesh.getSchema().getArbGeomParams(), "Cd", false, kVertexScope, 1).set({few, kVertexScope});
}

int main() {
  extras(), surfaces(), hierarchy(), fluid(), sparks(), rates();
  OArchive archive = create("camera.abc");
  OCamera(archive.getTop(), "camera").getSchema().set(CameraSample());
}
