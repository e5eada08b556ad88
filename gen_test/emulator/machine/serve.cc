// Serves the Go driver over two pipes. process.go describes the messages.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "machine.h"

namespace ggemu {
namespace {

enum class Verb : uint64_t { allocate, release, write, read, copy, zero, find, launch, map };

struct Request {
  Verb verb;
  uint64_t operands[4];
  uint64_t payload_bytes;
};

struct Reply {
  uint64_t value = 0;
  const char* error = nullptr;
  Range payload = {};
};

template <class Move> void transfer(Move move, int pipe, const void* data, size_t bytes) {
  for (char* at = static_cast<char*>(const_cast<void*>(data)); bytes > 0;) {
    ssize_t moved = move(pipe, at, bytes);
    if (moved <= 0) exit(0);  // the driver has gone
    at += moved;
    bytes -= moved;
  }
}

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

const char* check_copy(uint64_t address, size_t bytes) {
  static char text[256];
  if (in_allocation(address, bytes)) return nullptr;
  snprintf(text, sizeof text, "out-of-bounds copy of %zu bytes at %s", bytes, describe_address(address));
  return text;
}

struct KernelCall {
  void* entry;
  uint64_t words[512];
};

template <size_t... I> void call_with(const KernelCall& call, std::index_sequence<I...>) {
  reinterpret_cast<void (*)(decltype(uint64_t(I))...)>(call.entry)(call.words[I]...);
}

// The calling conventions of the host let a function be given more words than it takes.
template <size_t Words> void call_kernel(const void* call) {
  call_with(*static_cast<const KernelCall*>(call), std::make_index_sequence<Words>());
}

Reply launch_kernel(const Request& request, const char* words) {
  static KernelCall call;
  if (request.payload_bytes > sizeof call.words) return {0, "too many arguments"};
  call.entry = pointer(request.operands[0]);
  memset(call.words, poison, sizeof call.words);
  memcpy(call.words, words, request.payload_bytes);
  size_t count = request.payload_bytes / sizeof(uint64_t);
  auto body = count <= 16 ? call_kernel<16> : count <= 64 ? call_kernel<64> : call_kernel<512>;
  Grid grid{(long long)request.operands[1], int(request.operands[2]), int(request.operands[3])};
  const char* error = run(grid, body, &call, 0, call.entry);
  fflush(stdout);
  return {0, error};
}

Reply find_kernel(const char* path_and_name) {
  void* library = dlopen(path_and_name, RTLD_NOW | RTLD_LOCAL);
  void* entry = library ? dlsym(library, path_and_name + strlen(path_and_name) + 1) : nullptr;
  return {uint64_t(entry), entry ? nullptr : dlerror()};
}

Reply map_file(const char* path, size_t bytes) {
  void* at = allocate(bytes);
  int file = open(path, O_RDWR);
  bool mapped = at && file >= 0 && mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == at;
  if (file >= 0) close(file);
  return {uint64_t(at), mapped ? nullptr : "the host's memory cannot be mapped"};
}

Reply answer(const Request& request, const char* payload) {
  auto [a, b, c, d] = request.operands;
  const char* error;
  switch (request.verb) {
    case Verb::allocate:
      return {uint64_t(allocate(a))};
    case Verb::release:
      return {0, release(pointer(a)) ? nullptr : "free of memory that is not allocated"};
    case Verb::write:
      if (!(error = check_copy(a, request.payload_bytes))) memcpy(pointer(a), payload, request.payload_bytes);
      return {0, error};
    case Verb::read:
      return {0, check_copy(a, b), {a, b}};
    case Verb::copy:
      if (a < b + c && b < a + c) return {0, "copy between ranges that overlap"};
      if (!(error = check_copy(a, c)) && !(error = check_copy(b, c))) memcpy(pointer(a), pointer(b), c);
      return {0, error};
    case Verb::zero:
      if (!(error = check_copy(a, b))) memset(pointer(a), 0, b);
      return {0, error};
    case Verb::find:
      return find_kernel(payload);
    case Verb::launch:
      return launch_kernel(request, payload);
    case Verb::map:
      return map_file(payload, a);
  }
  return {0, "unknown request"};
}

}  // namespace

int serve(int requests, int replies) {
  for (;;) {
    Request request;
    transfer(read, requests, &request, sizeof request);
    char* payload = static_cast<char*>(malloc(request.payload_bytes + 1));
    if (!payload) abandon("out of host memory");
    transfer(read, requests, payload, request.payload_bytes);
    Reply reply = answer(request, payload);
    free(payload);
    if (reply.error) reply.payload = {uintptr_t(reply.error), strlen(reply.error)};
    uint64_t header[] = {reply.error != nullptr, reply.value, reply.payload.bytes};
    transfer(write, replies, header, sizeof header);
    transfer(write, replies, pointer(reply.payload.start), reply.payload.bytes);
  }
}

}  // namespace ggemu
