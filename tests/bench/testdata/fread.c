/* Reads a gauge field one site at a time, as lattice codes in C mostly do. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  double site[72];
  if (argc != 3) {
    fprintf(stderr, "usage: fread FILE SITES\n");
    return 2;
  }
  FILE *file = fopen(argv[1], "rb");
  if (!file) {
    perror(argv[1]);
    return 1;
  }
  for (long left = atol(argv[2]); left > 0; left--) {
    if (fread(site, sizeof site, 1, file) != 1) {
      fprintf(stderr, "%s: %ld sites could not be read\n", argv[1], left);
      return 1;
    }
  }
  return fclose(file) != 0;
}
