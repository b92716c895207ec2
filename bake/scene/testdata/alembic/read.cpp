// Prints what the Alembic library reads from a file: a line of JSON for each time at which
// anything that is drawn has a sample. Corners are in the file's order. See `make alembic`.
#include <Alembic/AbcCoreFactory/All.h>
#include <Alembic/AbcGeom/All.h>

#include <iomanip>
#include <iostream>

using namespace Alembic::AbcGeom;
using std::vector;

static std::map<long long, double> times;
static double now;
static bool between; // something that places the object has no sample at this time
static std::ostringstream out;

template <class Sampled> static ISampleSelector sample(const Sampled &thing) {
  auto sampling = thing.getTimeSampling();
  index_t count = thing.getNumSamples(), floor = 0;
  for (index_t i = 0; i < count; i++) {
    double time = sampling->getSampleTime(i);
    if (count > 1) times.emplace(std::llround(time * 1e5), time);
    if (time <= now + 1e-6) floor = i;
  }
  between |= !thing.isConstant() && floor < count - 1 && now > sampling->getSampleTime(floor) + 1e-6;
  return ISampleSelector(floor);
}

template <class T> static void print(const char *key, const vector<T> &values) {
  out << ",\"" << key << "\":[";
  for (size_t i = 0; i < values.size(); i++) out << (i ? "," : "") << values[i];
  out << "]";
}

// An element's place in each scope: its face, point and corner.
struct Place { size_t face, point, corner; };

template <class Param, class Convert> static void printParam(const char *key, Param param, const vector<Place> &places, Convert convert) {
  if (!param.valid() || !param.getNumSamples()) return;
  auto values = param.getExpandedValue(sample(param)).getVals();
  if (!values->size()) return;
  GeometryScope scope = param.getScope();
  vector<double> numbers;
  for (Place p : places)
    for (double n : convert((*values)[scope == kConstantScope ? 0 : scope == kUniformScope ? p.face : scope == kFacevaryingScope ? p.corner : p.point]))
      numbers.push_back(n);
  print(key, numbers);
}

static void printColors(ICompoundProperty params, const vector<Place> &places) {
  for (size_t i = 0; params.valid() && i < params.getNumProperties(); i++) {
    const PropertyHeader &h = params.getPropertyHeader(i);
    auto opaque = [](auto c) { return vector<double>{c.x, c.y, c.z, 1}; };
    if (IC3fGeomParam::matches(h)) return printParam("colors", IC3fGeomParam(params, h.getName()), places, opaque);
    if (IC3hGeomParam::matches(h)) return printParam("colors", IC3hGeomParam(params, h.getName()), places, opaque);
    if (IC3cGeomParam::matches(h)) return printParam("colors", IC3cGeomParam(params, h.getName()), places, [](C3c c) { return vector<double>{c.x / 255., c.y / 255., c.z / 255., 1}; });
    if (IC4fGeomParam::matches(h)) return printParam("colors", IC4fGeomParam(params, h.getName()), places, [](C4f c) { return vector<double>{c.r, c.g, c.b, c.a}; });
  }
}

static void printPositions(const P3fArraySample &points, const M44d &world) {
  vector<double> numbers;
  for (size_t i = 0; i < points.size(); i++) {
    V3d p = V3d(points[i]) * world;
    numbers.insert(numbers.end(), {p.x, p.y, p.z});
  }
  print("positions", numbers);
}

template <class Mesh> static vector<Place> printMesh(Mesh mesh, const M44d &world) {
  auto &schema = mesh.getSchema();
  auto s = schema.getValue(sample(schema));
  printPositions(*s.getPositions(), world);
  vector<int> sides(s.getFaceCounts()->get(), s.getFaceCounts()->get() + s.getFaceCounts()->size()), corners;
  vector<Place> places;
  for (size_t face = 0; face < sides.size(); face++)
    for (int i = 0; i < sides[face]; i++) {
      corners.push_back((*s.getFaceIndices())[places.size()]);
      places.push_back({face, size_t(corners.back()), places.size()});
    }
  print("sides", sides), print("corners", corners);
  printParam("uvs", schema.getUVsParam(), places, [](V2f uv) { return vector<double>{uv.x, uv.y}; });
  printColors(schema.getArbGeomParams(), places);
  vector<std::string> names, materials(sides.size(), "\"\"");
  schema.getFaceSetNames(names);
  for (auto &name : names) {
    IFaceSetSchema set = schema.getFaceSet(name).getSchema();
    auto faces = set.getValue(sample(set)).getFaces();
    for (size_t i = 0; i < faces->size(); i++) materials.at((*faces)[i]) = '"' + name + '"';
  }
  if (!names.empty()) print("materials", materials);
  return places;
}

static void visit(IObject object, M44d world, bool hidden, bool inexact, std::string &line) {
  if (IVisibilityProperty visible = GetVisibilityProperty(object))
    if (int8_t value = visible.getValue(sample(visible)); value != kVisibilityDeferred) hidden = value == kVisibilityHidden;
  between = inexact;
  out.str("");
  if (IXform::matches(object.getHeader())) {
    IXformSchema schema = IXform(object).getSchema();
    XformSample s = schema.getValue(sample(schema));
    world = s.getInheritsXforms() ? s.getMatrix() * world : s.getMatrix();
    inexact = between;
  } else if (IPolyMesh::matches(object.getHeader())) {
    M44d turn = world.inverse().transposed();
    printParam("normals", IPolyMesh(object).getSchema().getNormalsParam(), printMesh(IPolyMesh(object), world), [&](N3f stored) {
      V3d n;
      turn.multDirMatrix(V3d(stored), n), n.normalize();
      return vector<double>{n.x, n.y, n.z};
    });
  } else if (ISubD::matches(object.getHeader())) {
    printMesh(ISubD(object), world);
  } else if (IPoints::matches(object.getHeader())) {
    IPointsSchema schema = IPoints(object).getSchema();
    auto s = schema.getValue(sample(schema));
    printPositions(*s.getPositions(), world);
    print("ids", vector<uint64_t>(s.getIds()->get(), s.getIds()->get() + s.getIds()->size()));
    vector<Place> places;
    for (size_t i = 0; i < s.getPositions()->size(); i++) places.push_back({i, i, i});
    printParam("sizes", schema.getWidthsParam(), places, [&](float width) { return vector<double>{width * std::cbrt(std::abs(world.determinant()))}; });
    printColors(schema.getArbGeomParams(), places);
  }
  if (!hidden && !out.str().empty() && out.str().find("\"positions\":[]") == std::string::npos)
    line += std::string(line.empty() ? "" : ",") + "{\"name\":\"" + object.getFullName() + "\"" + (between ? ",\"between\":true" : "") +
            (world.determinant() < 0 ? ",\"mirrored\":true" : "") + out.str() + "}";
  for (size_t i = 0; i < object.getNumChildren(); i++) visit(object.getChild(i), world, hidden, inexact, line);
}

int main(int count, char **arguments) {
  if (count != 2) return std::cerr << "usage: read FILE.abc\n", 2;
  IArchive archive = Alembic::AbcCoreFactory::IFactory().getArchive(arguments[1]);
  std::string line;
  out << std::setprecision(7);
  visit(archive.getTop(), M44d(), false, false, line); // to gather the times
  if (times.empty()) times[0] = 0;
  for (auto [key, time] : std::map(times)) {
    now = time, line = "";
    visit(archive.getTop(), M44d(), false, false, line);
    std::cout << std::setprecision(12) << "{\"time\":" << time << ",\"objects\":[" << line << "]}\n";
  }
}
