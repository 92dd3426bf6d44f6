// Compiles a program into a shared library with g++, and adds to each kernel a function that unpacks its arguments.
#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <string>

#include "state.h"

namespace {

using std::string;

struct Program {
  std::map<string, string> files;
  string image, log;
};

void save(const string& path, const string& content) {
  FILE* file = fopen(path.c_str(), "w");
  fwrite(content.data(), 1, content.size(), file);
  fclose(file);
}

string contentOf(const string& path) {
  string content;
  if (FILE* file = fopen(path.c_str(), "r")) {
    char piece[1 << 16];
    while (size_t bytes = fread(piece, 1, sizeof piece, file)) content.append(piece, bytes);
    fclose(file);
  }
  return content;
}

// For kernels that start `__launch_bounds__(N) name(type p0, type p1) {`.
string entriesOf(const string& source) {
  string entries = "struct Kernel { void (*run)(const unsigned long*); const char* sizes; };\n";
  for (size_t at = 0; (at = source.find("__launch_bounds__", at)) != string::npos;) {
    const size_t start = source.find(") ", at) + 2, open = source.find('(', start), close = source.find(')', open);
    const string name = source.substr(start, open - start);
    string arguments, sizes;
    for (at = open; at < close;) {
      const size_t end = source.find_first_of(",)", at + 1), last = source.rfind(' ', end);
      const string type = source.substr(at + 1, last - at - 1);
      arguments += string(sizes.empty() ? "" : ", ") + "*(" + type + "*)(slots + " + std::to_string(sizes.size()) + ")";
      sizes += type.find('*') == string::npos ? '4' : '8';
      at = end;
    }
    entries += "static void run_" + name + "(const unsigned long* slots) { " + name + "(" + arguments + "); }\n";
    entries += "Kernel entry_" + name + "{run_" + name + ", \"" + sizes + "\"};\n";
  }
  return entries;
}

}  // namespace

extern "C" {

// No real NVRTC has this version, so the two never share a cache.
int nvrtcVersion(int* major, int* minor) { return *major = 0, *minor = 0, 0; }

int nvrtcCreateProgram(Program** program, const char* source, const char*, int count, char** headers, char** names) {
  *program = new Program;
  for (int i = 0; i < count; i++) (*program)->files[names[i]] = headers[i];
  (*program)->files["half.cuh"] = "";
  (*program)->files["program.cpp"] = source + entriesOf(source);
  return 0;
}

int nvrtcCompileProgram(Program* program, int, char**) {
  char temporary[] = "/tmp/stand-in-XXXXXX";
  const string folder = mkdtemp(temporary);
  for (auto& [name, content] : program->files) save(folder + "/" + name, content);
  Dl_info self;
  dladdr((void*)runGrid, &self);
  const string command = "cd " + folder + " && gcc -std=c++17 -pipe -w -shared -fPIC -s -fno-exceptions -DIN_KERNEL " +
                         "-fno-asynchronous-unwind-tables -include '" STAND_IN_FOLDER "/device.h' program.cpp '" +
                         self.dli_fname + "' -lm -o image </dev/null >log 2>&1";
  const int status = system(command.c_str());
  program->image = contentOf(folder + "/image"), program->log = contentOf(folder + "/log");
  return system(("rm -r " + folder).c_str()) || status ? 6 : 0;
}

int nvrtcGetProgramLogSize(Program* program, size_t* bytes) { return *bytes = program->log.size() + 1, 0; }
int nvrtcGetProgramLog(Program* program, char* log) { return strcpy(log, program->log.c_str()), 0; }
int nvrtcGetCUBINSize(Program* program, size_t* bytes) { return *bytes = program->image.size(), 0; }
int nvrtcGetCUBIN(Program* program, char* to) { return memcpy(to, program->image.data(), program->image.size()), 0; }
int nvrtcDestroyProgram(Program** program) { return delete *program, 0; }

}
