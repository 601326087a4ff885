// Writes the ROOT files beside it: root -l -b -q write_samples.C+
// Event e has e % 4 hits. Hit h of it is on plane h, in column 3 * e + h and row e % 50, with charge h + 1, at the time
// 1700000000000000001 + 1000 * e + h in ns.
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <ROOT/RVec.hxx>
#include <TFile.h>
#include <TTree.h>
#include <unistd.h>
using namespace std;

const int EVENTS = 200;
const char *PLANES[] = {"a", "b", "c"};

struct Hit {
  int plane;
  unsigned short col, row;
  float charge;
  Long64_t time_ns;
};
namespace corryvreckan {
struct Event {
  double start;
};
}
#ifdef __ROOTCLING__
#pragma link C++ class vector<Hit>+;
#endif

Hit hitOf(int e, int h) { return {h, (unsigned short)(3 * e + h), (unsigned short)(e % 50), h + 1.f, 1700000000000000001 + 1000 * e + h}; }

// Small baskets, of a different number of entries in each branch.
TTree *hitTree(const char *name) {
  Hit hit;
  UInt_t event;
  char plane[8];
  auto tree = new TTree(name, "");
  tree->Branch("event", &event, "event/i", 500);
  tree->Branch("plane", plane, "plane/C", 700);
  tree->Branch("column", &hit.col, "column/s", 500);
  tree->Branch("row", &hit.row, "row/s", 400);
  tree->Branch("charge", &hit.charge, "charge/F", 600);
  tree->Branch("time_ns", &hit.time_ns, "time_ns/L", 1000);
  for (event = 0; event < EVENTS; event++)
    for (int h = 0; h < event % 4; h++) {
      hit = hitOf(event, h);
      strcpy(plane, PLANES[h]);
      tree->Fill();
    }
  return tree;
}

void eventTrees(TFile &file) {
  int n, plane[3], padded[3] = {};
  short x[3], y[3];
  double charge[3];
  ULong64_t trigger;
  vector<string> names;
  vector<int> cols, odd;
  vector<unsigned short> rows;
  vector<Long64_t> times;
  ROOT::RVec<float> tots;
  vector<Hit> hits;
  Hit hit;
  TTree vectors("vectors", ""), objects("objects", ""), list("list", "");
  vectors.Branch("sensor", &names);
  vectors.Branch("col", &cols, 1000);
  vectors.Branch("row", &rows, 1500);
  vectors.Branch("tot", &tots);
  vectors.Branch("stamp", &times);
  vectors.Branch("odd", &odd);
  objects.Branch("hits", &hits);
  list.Branch("hit", &hit, "plane/I:col/s:row/s:charge/F");
  list.Branch("evt", &trigger);
  file.mkdir("run")->cd();
  TTree counted("counted", "");
  counted.Branch("trigger", &trigger);
  counted.Branch("n", &n);
  counted.Branch("plane", plane, "plane[n]/I");
  counted.Branch("x", x, "x[n]/S", 600);
  counted.Branch("y", y, "y[n]/S");
  counted.Branch("q", charge, "q[n]/D");
  counted.Branch("padded", padded, "padded[3]/I");
  for (int e = 0; e < EVENTS; e++) {
    trigger = e;
    n = e % 4;
    names.clear(), cols.clear(), rows.clear(), times.clear(), tots.clear(), hits.clear();
    for (int h = 0; h < n; h++) {
      hits.push_back(hit = hitOf(e, h));
      names.push_back(PLANES[h]), cols.push_back(hit.col), rows.push_back(hit.row);
      times.push_back(hit.time_ns), tots.push_back(hit.charge);
      plane[h] = h, x[h] = hit.col, y[h] = hit.row, charge[h] = hit.charge;
      list.Fill();
    }
    odd.assign(e == 101 ? 7 : n, 1);
    vectors.Fill(), objects.Fill(), counted.Fill();
  }
  file.Write();
}

void write_samples() {
  for (auto [name, level] : map<string, int>{{"plain", 0}, {"zlib", 101}, {"lzma", 207}, {"lz4", 404}, {"zstd", 505}}) {
    TFile file((name + ".root").c_str(), "RECREATE", "", level);
    hitTree("hits")->Write();
  }
  {
    TFile file("events.root", "RECREATE");
    eventTrees(file);
  }
  {
    TFile file("rntuple.root", "RECREATE");
    auto model = ROOT::RNTupleModel::Create();
    model->MakeField<int>("column");
    ROOT::RNTupleWriter::Append(std::move(model), "hits", file)->Fill();
  }
  {
    TFile file("corryvreckan.root", "RECREATE");
    corryvreckan::Event event{};
    TTree tree("Event", "");
    tree.Branch("global", &event);
    tree.Fill();
    tree.Write();
  }
  // As a program leaves it that crashes: never closed, and with its last baskets inside the tree's record.
  auto file = new TFile("unclosed.root", "RECREATE");
  hitTree("hits")->AutoSave();
  file->Flush();
  _exit(0);
}
