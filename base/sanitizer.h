/* Limits of time are this many times longer in a build that a sanitizer slows. */
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZER_SLOWDOWN 10
#else
#define SANITIZER_SLOWDOWN 1
#endif
