// The whole stand-in, as one unit, which compiles quickest. state.h says what it is.
#include "cublas.h"
#include "driver.h"
#include "nvrtc.h"
#include "threads.h"
