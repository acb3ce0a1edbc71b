// Plain host code for what each kernel of this folder computes. usage: reference KIND IN.bin > OUT.bin
#include "arithmetic.cu"

#include <stdio.h>
#include <stdlib.h>

static union {
  uint64_t wide[16384];
  int words[32768];
} in, out;

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void collectives(int i, uint64_t *to) {
  const uint64_t *x = in.wide;
  to[120] = (unsigned)x[i % 16 >= 3 ? i - 3 : i];
  to[121] = (unsigned)x[i % 8 < 3 ? i + 5 : i];
  to[122] = x[i / 16 * 16 + 7];
  for (int lane = 0; lane < 32; lane++) {
    const unsigned other = x[i / 32 * 32 + lane];
    to[123] |= (other & 1) << lane;
    to[124] |= (unsigned)(other % 4 == x[i] % 4) << lane;
    to[125] = other > to[125] ? other : to[125];
  }
  for (int t = 0; t < 64; t++) to[126] += x[i / 64 * 64 + t] & 1;
}

int main(int argc, char **argv) {
  FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
  if (!file) return 2;
  int count = fread(in.words, sizeof(int), 32768, file), *a = in.words, *b = out.words;
  const char *kind = argv[1];
  if (!strcmp(kind, "arithmetic")) {
    for (int i = 0; i < 128; i++) compute(in.wide[i], in.wide[128 + i], out.wide + 128 * i), collectives(i, out.wide + 128 * i);
    count = 32768;
  } else if (!strcmp(kind, "reduce")) {
    for (int i = 0; i < count; i++) b[i / 512] += a[i];
  } else if (!strcmp(kind, "sort")) {
    memcpy(b, a, count * sizeof(int));
    for (int i = 0; i < count; i += 512) qsort(b + i, 512, sizeof(int), compare);
  } else if (!strcmp(kind, "mirror")) {
    for (int i = 0; i < count; i++) b[i / 256 * 64 + 63 - i % 64] += a[i];
    count = 128;
  } else {
    const int segment = strcmp(kind, "scan") ? count : 512;
    for (int i = 0; i < count; i++) b[i] = a[i] + (i % segment ? b[i - 1] : 0);
  }
  return fwrite(b, sizeof(int), count, stdout) != (size_t)count;
}
