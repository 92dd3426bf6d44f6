// Runs a block's threads as fibers, so that barriers and shuffles mean what they do on a card.
#include <setjmp.h>
#include <ucontext.h>

#include "state.h"

Dim threadIdx, blockIdx, blockDim, gridDim;

namespace {

enum Waiting { READY, AT_SHUFFLE, AT_BARRIER, DONE };
struct Fiber {
  jmp_buf place;
  Waiting state;
  bool started;
  float offered, received;
  int step;
} fibers[1024], *running;
jmp_buf scheduler;
const std::function<void()>* body;

void wait(Waiting state) {
  running->state = state;
  if (!_setjmp(running->place)) _longjmp(scheduler, 1);
}

void resume(unsigned thread) {
  running = fibers + thread;
  threadIdx = {thread % blockDim.x, thread / blockDim.x};
  if (_setjmp(scheduler)) return;
  if (running->started) _longjmp(running->place, 1);
  running->started = true;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {malloc(1 << 16), 0, 1 << 16};
  makecontext(&context, [] { for (;;) (*body)(), wait(DONE); }, 0);
  setcontext(&context);
}

// A warp runs as far as it can before the next starts, which brings a missing barrier to light.
void runWarp(unsigned first, unsigned end) {
  for (;;) {
    unsigned shuffling = 0;
    for (unsigned thread = first; thread < end; thread++) {
      if (fibers[thread].state == READY) resume(thread);
      shuffling += fibers[thread].state == AT_SHUFFLE;
    }
    if (shuffling == 0) return;
    if (shuffling != 32) broken("a shuffle names lanes that do not reach it");
    for (unsigned thread = first; thread < end; thread++) {
      fibers[thread].received = fibers[thread ^ fibers[thread].step].offered;
      fibers[thread].state = READY;
    }
  }
}

void runBlock(unsigned threads) {
  for (unsigned waiting = threads; waiting > 0;) {
    for (unsigned thread = 0; thread < threads; thread++) fibers[thread].state = READY;
    for (unsigned first = 0; first < threads; first += 32) runWarp(first, first + 32 < threads ? first + 32 : threads);
    waiting = 0;
    for (unsigned thread = 0; thread < threads; thread++) waiting += fibers[thread].state == AT_BARRIER;
    if (waiting > 0 && waiting < threads) broken("only some of a block's threads reach a barrier");
  }
}

}  // namespace

void __syncthreads() { wait(AT_BARRIER); }

float __shfl_xor_sync(unsigned, float value, int step) {
  running->offered = value, running->step = step;
  wait(AT_SHUFFLE);
  return running->received;
}

void runGrid(Dim grid, Dim block, const std::function<void()>& thread) {
  gridDim = grid, blockDim = block, body = &thread;
  for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
    for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) runBlock(block.x * block.y);
}
